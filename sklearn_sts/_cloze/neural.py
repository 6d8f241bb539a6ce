"""Story Cloze classifiers that read the context with a recurrent or a convolutional network."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from sklearn.utils import check_scalar

from sklearn_sts._cloze.base import CONTEXT
from sklearn_sts._cloze.ranker_base import RankerClassifier
from sklearn_sts._core.validation import check_choice


@dataclass(eq=False, repr=False, kw_only=True)
class RNNClozeClassifier(RankerClassifier):
    """Choose a story's ending with a recurrent network over its sentence vectors.

    An ending's score is the dot product of its learned projection with the network's last
    state. Needs the ``neural`` extra.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, or a Hub name or folder, for when the input is text; None
        is `SIFTransformer`. Leave it at None after an encoder in a Pipeline.
    hidden_size : int, default=256
        The size of the state.
    loss : {"margin", "softmax"}, default="margin"
        "margin" is the published hinge against one negative per story. "softmax" ranks the
        ending against every other one in the batch, and against the context sentences that
        `nt` allows.
    margin : float, default=1.0
        The hinge's margin.
    nt : int, default=8
        Once per batch, k is drawn from ``range(nt)``. If k < 4, each story's negative is its
        own sentence k; otherwise, and always if ``nt <= 0``, it is the next story's ending.
    regression_weight : float, default=0.3
        On stories, also pull the predicted vector towards the true ending's, which teaches mood
        where ranking alone teaches topic. The published network has 0.
    dropout : float, default=0.1
        Applied once to endings and, as published, twice to the context.
    standardize : bool, default=True
        Give the vectors equal length, and centre them. The published network does not.
    warm_start : bool, default=False
        Continue from the last fit, with its encoder, as from stories to labelled items.
    optimizer : {"adam", "adagrad", "rmsprop"}, default="adam"
        The optimiser. Gradients are clipped to a norm of 5.
    learning_rate : float, default=1e-3
        The optimiser's step size.
    max_epochs : int, default=4
        The most passes over the data.
    batch_size : int, default=128
        The most rows in a step.
    validation_fraction : float, default=0.0
        The share held out for early stopping, unless that is under ten rows.
    patience : int or None, default=3
        Stop after this many epochs without a better validation result; None never stops.
        Either way the best weights are restored.
    callbacks : list of skorch callbacks, default=None
        Copies of these join the net.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        "auto" trains in bfloat16 where the hardware has it, and predicts in float32.
        "bfloat16" predicts in it too: faster, and good to about two digits.
    device : str, default="cpu"
        A PyTorch device, or "auto" for a GPU if there is one. A saved model falls back to
        the CPU where its device is missing.
    random_state : int, RandomState or None, default=0
        Seeds initialisation, dropout and shuffling. PyTorch's own generator is left alone.
    verbose : bool, default=True
        Show a progress bar on long work.
    cell : {"lstm", "gru"}, default="lstm"
        The recurrent cell.

    Attributes
    ----------
    encoder_ : transformer or None
        The fitted encoder, or None if the input was vectors.
    classes_ : ndarray
        The possible answers, from 0.
    weights_ : dict of ndarray
        The network's parameters.
    history_ : list of dict
        For each epoch trained, its `train_loss`, its duration `dur` and what callbacks add;
        with validation rows, also `valid_loss` and `valid_accuracy`.

    See Also
    --------
    CNNClozeClassifier : The same with convolutions.
    CosineClozeClassifier : The untrained baseline.
    TransformerClozeClassifier : Far more accurate, given labelled items.

    Examples
    --------
    >>> from sklearn_sts import RNNClozeClassifier
    >>> context = ["Ann was hungry.", "She found flour.", "She baked bread.", "It smelled good."]
    >>> other = ["Bo had a car.", "It broke down.", "He called a garage.", "They came.", "It runs."]
    >>> model = RNNClozeClassifier().fit([[*context, "She ate it."], other] * 8)
    >>> model.predict([[*context, "It runs.", "She ate it."]])
    array([1])
    """

    cell: str = "lstm"

    def _reader(self) -> str | list[int]:
        check_choice(self.cell, "cell", ["lstm", "gru"])
        return self.cell


@dataclass(eq=False, repr=False, kw_only=True)
class CNNClozeClassifier(RankerClassifier):
    """Choose a story's ending with convolutions over its sentence vectors.

    An ending's score is the dot product of its learned projection with the pooled filters'
    vector for the context. Needs the ``neural`` extra.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, or a Hub name or folder, for when the input is text; None
        is `SIFTransformer`. Leave it at None after an encoder in a Pipeline.
    hidden_size : int, default=256
        The size of the context's vector, and about the number of filters.
    loss, margin, nt, regression_weight, dropout, standardize, warm_start
        What is learned, as in `RNNClozeClassifier`.
    optimizer, learning_rate, max_epochs, batch_size, validation_fraction
        How it is learned, as there.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as there.
    kernel_sizes : sequence of int, default=(1, 2, 3, 4)
        How many consecutive sentences each filter reads.

    Attributes
    ----------
    encoder_, classes_, weights_, history_
        As in `RNNClozeClassifier`.

    See Also
    --------
    RNNClozeClassifier : The same with an LSTM or GRU, as published.
    CosineClozeClassifier : The untrained baseline.
    TransformerClozeClassifier : Far more accurate, given labelled items.

    Examples
    --------
    >>> from sklearn_sts import CNNClozeClassifier
    >>> context = ["Ann was hungry.", "She found flour.", "She baked bread.", "It smelled good."]
    >>> other = ["Bo had a car.", "It broke down.", "He called a garage.", "They came.", "It runs."]
    >>> model = CNNClozeClassifier().fit([[*context, "She ate it."], other] * 8)
    >>> model.predict([[*context, "It runs.", "She ate it."]])
    array([1])
    """

    kernel_sizes: Sequence[int] = (1, 2, 3, 4)

    def _reader(self) -> str | list[int]:
        if len(self.kernel_sizes) == 0:
            raise ValueError("kernel_sizes must hold at least one width.")
        for width in self.kernel_sizes:
            check_scalar(width, "each of kernel_sizes", Integral, min_val=1, max_val=CONTEXT)
        return list(self.kernel_sizes)
