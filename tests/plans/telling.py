"""What the tests of plans share."""

from tests.support import chat


def tell(engine, *texts, **where):
    """Says each in a turn of its own."""
    for text in texts:
        chat(engine, text, **where)


def states(engine, **options):
    return {item.text: item.state for item in engine.agenda(**options).items}


def open_texts(engine, **options):
    return [item.text for item in engine.agenda(**options).items if item.state == "open"]
