"""Tables with named columns: CSV, TSV, Parquet and Excel workbooks."""
