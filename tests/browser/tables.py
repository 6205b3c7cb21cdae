"""Source code for the tables that the browser tests show."""

# Three clean blocks of 6 × 4, shuffled, in which a0 lacks x0 and has z0.
BLOCKS = """
import numpy as np, pandas as pd, relviz
rows = [f"{group}{n}" for group in "abc" for n in range(6)]
columns = [f"{group}{n}" for group in "xyz" for n in range(4)]
table = pd.DataFrame(np.kron(np.eye(3, dtype=int), np.ones((6, 4), int)), rows, columns)
table.loc["a0", ["x0", "z0"]] = 0, 1
table = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
"""

MARKUP = "</script><img src=x onerror='window.injected=1'>"
