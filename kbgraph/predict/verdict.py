"""Whether a model is worth having, in the words that both `train` and the report use."""

import msgspec

from kbgraph.predict.baselines import PastRate, RowCount
from kbgraph.store.learned.models import ModelRecord

# AUCs that are nearer than this change places from one seed or window to the next.
_LEVEL = 0.01


def verdict(model: ModelRecord) -> str:
    metrics = msgspec.json.decode(model.metrics)
    aucs = {name: measures["auc"] for name, measures in metrics["predictors"].items()}
    in_use = f"The {model.kind} model is in use"
    if not (simple := aucs.keys() & {RowCount.name(), PastRate.name()}):
        return f"{in_use}. Its AUC is {model.auc:.3f}, where 0.5 is chance."
    if model.chosen in simple:
        return (
            f"{in_use}, and does not beat the simple predictors: it ranks by one of them, the "
            f"{model.chosen}. Its AUC is {model.auc:.3f}, where 0.5 is chance."
        )
    best = max(sorted(simple), key=aucs.__getitem__)
    lead = model.auc - aucs[best]
    stands = "beats" if lead >= _LEVEL else "is level with" if lead > -_LEVEL else "is worse than"
    held_out = "later windows" if metrics["forward"] else "held-out entities"
    return (
        f"{in_use}, and {stands} the best simple predictor. On {held_out} its AUC is "
        f"{model.auc:.3f}, against {aucs[best]:.3f} for the {best}; 0.5 is chance."
    )
