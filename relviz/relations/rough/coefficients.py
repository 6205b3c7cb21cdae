"""What each coefficient compares: the kind of relation, and each object's set."""

import numpy as np
from scipy import sparse

from relviz.core.relation import Relation
from relviz.relations.kinds import one_sided, two_sided

# Their sets contain the objects themselves, so the forces change with the clusters.
LIVE = ("outgoing", "both")


def fit(relation: Relation, coefficient: str) -> tuple[Relation, str]:
    """The kind of relation chooses the coefficient, unless an explicit one decides the kind."""
    if coefficient == "auto":
        return relation, "both" if relation.homogeneous else "rough"
    if coefficient in LIVE:
        cure = "Use coefficient='rough', which clusters them in turn."
        return one_sided(relation, f"The coefficient {coefficient!r}", cure), coefficient
    return two_sided(relation) if coefficient == "rough" else relation, coefficient


def compared_sets(matrix: sparse.csr_array, coefficient: str) -> sparse.csr_array:
    """Objects × elements.

    J‴ adds up the sizes for x ∪ x.R and for x ∪ R.x, which is J″ with the two side by side.
    """
    if coefficient not in LIVE:
        return matrix
    closed = sparse.csr_array(matrix + sparse.eye_array(matrix.shape[0], dtype=np.bool_))
    return closed if coefficient == "outgoing" else sparse.hstack((closed, closed.T), format="csr")
