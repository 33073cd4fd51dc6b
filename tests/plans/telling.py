"""What the tests of plans share."""

from tests.support import chat

DENTIST, MOVED = "Dentist booked for 9 March at 10:00.", "They've moved me to Thursday 12th at 14:00."
DINNER, OFF = "Dinner with Priya on 10 March.", "Dinner with Priya is cancelled."
INSURANCE, PLUMBER = "The car insurance is due on the 31st.", "I need to call the plumber about the tap."


def tell(engine, *texts, **where):
    """Says each in a turn of its own."""
    for text in texts:
        chat(engine, text, **where)


def states(engine, **options):
    return {item.text: item.state for item in engine.agenda(**options).items}


def open_texts(engine, **options):
    return [item.text for item in engine.agenda(**options).items if item.state == "open"]
