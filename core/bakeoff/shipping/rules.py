"""A model of one fit, as text."""

from bakeoff.contract.records import Classifier
from bakeoff.contract.registry import installed
from bakeoff.data.blocks import Blocks, in_order, take
from bakeoff.model.model import Model
from bakeoff.model.pipeline import as_matrix, own_copy
from bakeoff.workers.preparing import describe_output


def rules_of(model: Model, classifier: Classifier, blocks: Blocks) -> str | None:
    """What the family prints for the model, if anything. `blocks` is any table that it has read."""
    if classifier.describe is None:
        return None
    pipeline, fitted = model.members[0].pipelines[0], model.fitted()
    blocks, steps = take(blocks, slice(1)), []
    for step in pipeline.steps:
        preprocessor = installed().find("preprocessor", step.preprocessor)
        columns = [column for block in in_order(blocks, step.takes) for column in block.columns]
        output = as_matrix(fitted[step.blob].transform(own_copy(blocks, step.takes)))
        described = describe_output(preprocessor, fitted[step.blob], columns, output)
        blocks = step.merge(blocks, output, described)
        steps.append(f"  {preprocessor.name}: {preprocessor.description}")
    columns = [column for block in in_order(blocks) for column in block.columns]
    labels = [str(model.classes_[code]) for code in pipeline.classes]
    text = classifier.describe(fitted[pipeline.blob], columns, labels)
    return "\n".join([text, "", "The columns are first prepared by:", *steps]) if steps else text
