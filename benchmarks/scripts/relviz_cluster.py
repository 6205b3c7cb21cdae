"""relviz's default method on triplets, in a process of its own so that its memory can be read."""

import relviz
from relviz.datasets import square_answers

relviz.cluster(square_answers().answers)  # loads the kernels


def run(triplets):
    return {"labels": relviz.cluster(triplets).clusters.to_numpy()}
