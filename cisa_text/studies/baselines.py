"""The simple rules that an encoder has to beat. Each gives a fold's rows their probabilities."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cisa_text.studies.fold import Fold

# A word, or one character of a script that has no spaces.
TOKEN = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+"


def _log_lengths(texts: list[str]) -> NDArray[np.float64]:
    return np.log1p([[len(text)] for text in texts])


BASELINES = {
    "majority class": DummyClassifier,
    "text length": lambda: make_pipeline(FunctionTransformer(_log_lengths), LogisticRegression()),
    "TF-IDF": lambda: make_pipeline(
        TfidfVectorizer(token_pattern=TOKEN, sublinear_tf=True), LogisticRegression(max_iter=1000)
    ),
}


def predict(baseline: str, fold: Fold) -> NDArray[np.float64]:
    """It has no checkpoint to choose, so it trains on the validation rows too."""
    train = pd.concat([fold.splits.train, fold.splits.validation])
    texts, held_out = ((rows.text + " " + rows.pair).tolist() for rows in (train, fold.rows))
    return np.asarray(BASELINES[baseline]().fit(texts, fold.splits.codes(train)[0]).predict_proba(held_out))
