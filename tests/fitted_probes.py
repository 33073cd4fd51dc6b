from engine.models.classifier import SHIPPED, classifier_names


def expected_files(_model):
    return [SHIPPED / f"{name}.json" for name in classifier_names()]
