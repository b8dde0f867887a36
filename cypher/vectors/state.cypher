MATCH (marker:Kbgraph)
RETURN marker.vector_model AS model, [marker.vector_page, marker.vector_token] AS cursor
