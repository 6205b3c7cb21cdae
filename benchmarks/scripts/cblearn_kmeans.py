"""cblearn's embeddings with their default settings, each followed by k-means."""

import time
import warnings

from cblearn import embedding
from sklearn.cluster import KMeans

warnings.simplefilter("ignore")


def run(triplets, n, k, models, dimensions, seed=0):
    """A row of labels, and the CPU seconds, for each of `models` in its number of `dimensions`."""
    labels, seconds = [], []
    for model, size in zip(models, dimensions, strict=True):
        started = time.process_time()
        estimator = getattr(embedding, model)(n_components=int(size), random_state=seed)
        points = estimator.fit(triplets, n_objects=n).embedding_
        labels.append(KMeans(k, n_init=10, random_state=seed).fit_predict(points))
        seconds.append(time.process_time() - started)
    return {"labels": labels, "seconds": seconds}
