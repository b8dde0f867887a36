"""Neo4j Browser on the private server, with our style, guide and script."""

import re
import shutil
import zlib
from pathlib import Path
from zipfile import ZipFile

from kbgraph.disk import replacing
from kbgraph.store.resources import SCHEMA

# Even with telemetry off, Browser asks other hosts for analytics and feedback scripts, which would
# run in the page that holds the password.
_OWN_SCRIPTS_ONLY = (
    '<meta http-equiv="Content-Security-Policy" content="'
    "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'"
    '">'
)

# Browser has no extension points. These are places in the release that neo4j.lock pins, each with
# what it becomes. `kbgraph` is schema/browser/kbgraph.js.
_HOOKS = {
    "this.interpolate=(e,t)=>{": "this.interpolate=(e,t)=>{"
    "const ours=kbgraph.caption(e,t);if(ours)return ours;",
    "addRelationships(e){for(": "addRelationships(e){e=kbgraph.edgesToDraw(this,e);for(",
    "addInternalRelationships(e){": "addInternalRelationships(e){e=kbgraph.edgesToDraw(this,e);",
    "...e.item.propertyList]": "...kbgraph.details(e.item)]",
    "autoCompleteRelationships(e,t,n){": "autoCompleteRelationships(e,t,n){"
    "kbgraph.read=(query,params,done)=>this.props.bus.self(g.ROUTED_CYPHER_READ_REQUEST,"
    "{query,params,queryType:m.NEO4J_BROWSER_USER_ACTION_QUERY,"
    "useDb:this.props.result.summary.database.name},done);",
    # Expanding a node draws only so many edges. It orders them as the saved `neighbourhood` does.
    "size([(a)--() | 1]) AS allNeighboursCount\\nMATCH path = (a)--(o) WHERE": (
        "size([(a)-[r]-() WHERE r.kbgraph_from IS NULL | 1]) AS allNeighboursCount\\n"
        "MATCH path = (a)-[r]-(o) WHERE r.kbgraph_from IS NULL AND"
    ),
    "RETURN path, allNeighboursCount\\nORDER BY id(o)": (
        "WITH a, r, path, allNeighboursCount ORDER BY r.best DESC, o:Entity AND o.label IS NULL, "
        "coalesce(r.point_in_time, r.start_time, date('0001')) DESC, id(o) "
        "WITH allNeighboursCount, startNode(r) <> a AS inward, type(r) AS type, "
        "r.property AS property, collect(path) AS paths UNWIND range(0, size(paths) - 1) AS place "
        "WITH allNeighboursCount, inward, place, paths[place] AS path "
        "WITH *, relationships(path)[0] AS r, nodes(path)[1] AS o "
        "RETURN path, allNeighboursCount ORDER BY o:Change, "
        "place >= 5 OR coalesce(r.best, true) = false, o.code IS NOT NULL, inward, place, id(o)"
    ),
    # With telemetry off, its crash reporter still sends a random share of its traces.
    'init({dsn:"https://': 'init({enabled:!1,dsn:"https://',
    # Room on an edge for a name and a period.
    "t.LINK_DISTANCE=45,": "t.LINK_DISTANCE=70,",
    "t.FORCE_CHARGE=-400,": "t.FORCE_CHARGE=-800,",
    # The legend makes up a colour for each class label, which would then override the entity's.
    ">0&&this.setDefaultNodeStyle(t,e)": ">0&&e.propertyList&&this.setDefaultNodeStyle(t,e)",
    # Our style may arrive after the guide, and its listing would cover that.
    "t(N.updateGraphStyleData(e)),i()": "t(N.updateGraphStyleData(e)),"
    'r.endsWith("/kbgraph/style.grass")||i()',
}


def install(jar: Path | None, folder: Path, http_port: int) -> dict[str, str]:
    """Prepare `folder`, which goes first on the classpath, and give the settings that it needs.

    Neo4j serves static files from one `browser` folder only, so ours join a copy of the jar's.
    """
    if jar is None:
        return {}
    unpacked = folder / f"{jar.name}.unpacked"
    with ZipFile(jar) as archive:
        if not unpacked.exists():
            archive.extractall(folder, [n for n in archive.namelist() if n.startswith("browser/")])
            unpacked.touch()
        _add_hooks(archive, folder / "browser")
    ours = folder / "browser" / "kbgraph"
    ours.mkdir(exist_ok=True)
    for file in (SCHEMA / "browser").iterdir():
        shutil.copyfile(file, ours / file.name)
    address = f"{_address(http_port)}kbgraph"
    return {"browser.post_connect_cmd": f"style {address}/style.grass; play {address}/guide.html"}


def link(http_port: int, bolt_port: int) -> str:
    """The address that opens Browser with all of the login form filled in but the password."""
    return f"{_address(http_port)}?dbms=bolt://neo4j@localhost:{bolt_port}&db=neo4j"


def _add_hooks(archive: ZipFile, folder: Path) -> None:
    """Write the page and its script, unless they are as this version of kbgraph makes them."""
    ours = (SCHEMA / "browser" / "kbgraph.js").read_text(encoding="utf-8")
    # A new address for each version, since a web browser keeps a script for long.
    name = f"hooked-{zlib.crc32(f'{ours}{_HOOKS}'.encode()):x}.js"
    page = archive.read("browser/index.html").decode()
    [original] = re.findall(r'<script src="(app-\w+\.js)"', page)
    if not (folder / name).exists():
        script = archive.read(f"browser/{original}").decode()
        for place, hooked in _HOOKS.items():
            script = script.replace(place, hooked)
        for old in folder.glob("hooked-*.js"):
            old.unlink()
        with replacing(folder / name) as draft:
            draft.write_text(f"{ours};\n{script}", encoding="utf-8")
    page = page.replace(original, name).replace("<head>", f"<head>{_OWN_SCRIPTS_ONLY}", 1)
    with replacing(folder / "index.html") as draft:
        draft.write_text(page, encoding="utf-8")


def _address(http_port: int) -> str:
    # Browser takes styles and guides from `localhost`, but not from 127.0.0.1.
    return f"http://localhost:{http_port}/browser/"
