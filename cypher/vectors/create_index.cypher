CREATE VECTOR INDEX kbgraph_text IF NOT EXISTS FOR (e:Tracked) ON e.kbgraph_vector
OPTIONS {indexConfig: {`vector.dimensions`: $width, `vector.similarity_function`: 'cosine'}}
