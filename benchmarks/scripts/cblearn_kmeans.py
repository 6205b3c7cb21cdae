"""One of cblearn's embeddings with its default settings, and then k-means."""

import warnings

from cblearn import embedding
from sklearn.cluster import KMeans

warnings.simplefilter("ignore")


def run(triplets, n, k, model, dimensions, seed):
    estimator = getattr(embedding, model)(n_components=dimensions, random_state=seed)
    points = estimator.fit(triplets, n_objects=n).embedding_
    return {"labels": KMeans(k, n_init=10, random_state=seed).fit_predict(points)}
