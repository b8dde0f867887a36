RETURN COUNT { (:Entity) } + COUNT { (:Property) } AS count
