MATCH (marker:Kbgraph)
SET marker.vector_model = $model, marker.vector_page = $number, marker.vector_token = $token
