from . import parquet as parquet
from . import workbook as workbook
