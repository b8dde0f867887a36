// Merged and retired entities belong to no topic.
MATCH (:Topic)<-[placed:IN_TOPIC]-(:!Tracked)
DELETE placed
