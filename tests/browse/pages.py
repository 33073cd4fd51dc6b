"""Steps that a person takes on a page."""

PHONE = {"width": 360, "height": 740}


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name).first.click()
