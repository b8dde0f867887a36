// What a style cannot say. kbgraph/store/server/browser.py has Browser call these.
window.kbgraph = (() => {
  const BOOKKEEPING = new RegExp(
    '^(kbgraph_|(held|terms|checked|level):)|^(label_key|named_at|in_qualifiers|names|terms|checks|' +
    'changed_since|rechecks|pruned_to|score_stamp|scored_check|gone_from|written|detail|' +
    'qualifiers|references|statement_id)$')
  const ID = /(?:[\w.-]+:)?\b[QP][1-9]\d*\b/g
  const labels = new Map()

  const short = name => /^https?:\/\/\S+$/.test(name) ? name.split(/[/#]/).filter(Boolean).pop() : name
  const isStatement = item => item.isRelationship && item.type.endsWith('ATTRIBUTE')
  const isQualifier = (item, key) =>
    isStatement(item) && key !== 'subject' && ` ${item.propertyMap.kbgraph_derived}`.includes(` ${key}=`)

  // By the captions of style.grass, which can only join properties. One that the user picks stands.
  const CAPTIONS = new Map(Object.entries({
    '{label} {id}': p => short(p.label || p.id),
    '{caption} {text} {unit_label}': p => p.caption || (p.kind === 'quantity'
      ? `${p.text.replace(/^\+/, '')} ${p.unit_label || p.unit || ''}`.trim()
      : p.text.replace(/^https?:\/\/(www\.)?/, '') || '""'),
    '{name} {caption}': p => short(p.name) + (p.caption ? `, ${p.caption}` : ''),
    '{kind} change {at}': p => `${p.event || 'change'} ${p.at.replace('"', '').slice(0, 10)}`,
  }))

  function learnLabels(edges) {
    const ids = edges
      .flatMap(edge => edge.propertyList.filter(({key}) => isQualifier(edge, key)))
      .flatMap(({value}) => value.match(ID) || [])
    if (!ids.length || !kbgraph.read) return
    kbgraph.read('MATCH (e:Entity) WHERE e.id IN $ids RETURN e.id, e.label', {ids}, reply => {
      for (const row of reply.success ? reply.result.records : []) labels.set(row.get(0), row.get(1))
    })
  }

  return {
    caption(template, item) {
      try {
        return CAPTIONS.get(template)?.(item.propertyMap)
      } catch {
        return undefined // a hand has removed a property, so the template will have to do
      }
    },

    // A fact is a statement and a direct edge. Draw the one that came first, or else the statement.
    edgesToDraw(graph, edges) {
      const direct = edge => edge.propertyMap.kbgraph_from
      const fact = edge => `${edge.source.id} ${edge.target.id} ${direct(edge) || edge.propertyMap.property}`
      const drawn = graph.relationships(), all = [...drawn, ...edges]
      const asDirect = new Set(drawn.filter(direct).map(fact))
      const asStatement = new Set(all.filter(edge => edge.type === 'ATTRIBUTE').map(fact))
      learnLabels(all)
      return [...edges].filter(edge => direct(edge)
        ? asDirect.has(fact(edge)) || !asStatement.has(fact(edge))
        : edge.type !== 'ATTRIBUTE' || !asDirect.has(fact(edge)))
    },

    // The side panel. The table view still has every property, as it is stored.
    details(item) {
      const isOurs = item.isNode
        ? item.labels.some(label => ['Entity', 'Value', 'RetiredValue'].includes(label))
        : isStatement(item) || item.propertyMap.kbgraph_from
      const named = id => labels.get(id) ? `${labels.get(id)} (${id})` : id
      return item.propertyList
        .filter(({key}) => !(isOurs && BOOKKEEPING.test(key)))
        .map(p => isQualifier(item, p.key) ? {...p, value: p.value.replace(ID, named)} : p)
    },
  }
})()
