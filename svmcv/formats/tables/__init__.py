"""Tables. Each format yields typed columns (table.py), and reader.py or new_rows.py makes a dataset of them."""
