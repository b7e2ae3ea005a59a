"""Files that earlier versions of svmcv wrote. Never regenerate them: a new format version adds new files."""

from pathlib import Path

ROWS = Path(__file__).with_name("rows.txt")
# svmcv train rows.txt --scale -c 8 -g 0.5 -b 1
MODEL = ROWS.with_name("model-v1.txt")
MODEL_2 = ROWS.with_name("model-v2.txt")
# svmcv grid rows.txt, with these options
JOURNAL = ROWS.with_name("journal-v1.jsonl")
JOURNAL_OPTIONS = ("-k", 2, "--scale", "--log2c", "-1,3,4", "--log2g", "-3,-1,2")
# svmcv grid two-classes.txt, with these options. Its scores are pooled AUCs.
TWO_CLASSES = ROWS.with_name("two-classes.txt")
AUC_JOURNAL = ROWS.with_name("journal-v1-auc.jsonl")
AUC_OPTIONS = ("-k", 3, "--no-shuffle", "--metric", "auc", "--log2c", "-3,1,4", "--log2g", -9)
# svmcv train table.csv --id tag, with: --label kind --select 3 --threshold -0.25 for model-v2-table.txt;
# --label size for model-v2-regression.txt; and --label kind --normal common for model-v2-novelty.txt.
TABLE = ROWS.with_name("table.csv")
# svmcv grid table.csv, with these options
JOURNAL_2 = ROWS.with_name("journal-v2.jsonl")
JOURNAL_2_OPTIONS = ("--label", "kind", "--id", "tag", "-k", 2, "--log2c", "-1,3,4", "--log2g", -2)
JOURNAL_2_OPTIONS += ("--threshold", "tune", "--metric", "f1")
# svmcv train garbled.csv -c 100, by 0.2.0, which read the file's UTF-8 as Windows-1252
GARBLED = ROWS.with_name("garbled.csv")
GARBLED_MODEL = ROWS.with_name("model-v2-garbled.txt")
# svmcv train waits.parquet -c 100, by 0.2.0, which took a duration for its count of microseconds
WAITS = ROWS.with_name("waits.parquet")
WAITS_MODEL = ROWS.with_name("model-v2-duration.txt")
# The same command as for model-v1.txt
MODEL_3 = ROWS.with_name("model-v3.txt")
# svmcv train loans.csv -t 0
LOANS = ROWS.with_name("loans.csv")
LOANS_MODEL = ROWS.with_name("model-v3-table.txt")
# svmcv train loans.csv --scaler robust --relevance --store-probabilities
ROBUST_MODEL = ROWS.with_name("model-v3-robust.txt")
