SHOW TRANSACTIONS
YIELD transactionId AS id, outerTransactionId AS outer, metaData, status, resourceInformation,
      username, clientAddress
RETURN id, outer, metaData.kbgraph AS tag, status, username, clientAddress AS address,
       coalesce(resourceInformation.waitTimeMillis, 0) / 1000.0 AS waited
