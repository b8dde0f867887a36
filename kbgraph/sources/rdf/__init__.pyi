from .contents import RdfContents as RdfContents
