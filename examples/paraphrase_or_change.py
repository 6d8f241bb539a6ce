"""Count how often `similarity` puts a paraphrase above a small change of meaning.

The file is tab-separated, with the columns kind, text, same and different.
"""

import argparse
import csv

import pandas as pd
from common import print_header, print_row

from sklearn_sts import similarity

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases")
cases = pd.read_csv(parser.parse_args().cases, sep="\t", quoting=csv.QUOTE_NONE)
is_right = similarity(cases.text, cases.same) > similarity(cases.text, cases.different)

print_header("Kind", "Cases", "Right")
for kind, rows in cases.assign(is_right=is_right).groupby("kind"):
    print_row(kind, len(rows), rows.is_right.sum())
print_row("All", len(cases), f"{is_right.sum()} ({is_right.mean():.2f})")
