"""Using the page in Chromium, by the names that an editor sees."""

import csv
import io
import zipfile

from playwright.sync_api import expect

DROP = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: transfer, bubbles: true, cancelable: true }));
}"""


class Tab:
    """One tab of the page. `faults` are its script's errors, and requests to anyone but its server."""

    def __init__(self, context, address):
        self.page, self.faults, self.questions = (page := context.new_page()), [], []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or self.faults.append(sent))
        page.on("dialog", lambda dialog: (self.questions.append(dialog.message), dialog.accept()))
        page.goto(address)
        self.article, self.caption = page.get_by_label("Article"), page.get_by_label("Caption", exact=True)
        self.status, self.alert = page.get_by_role("status"), page.get_by_role("alert")
        self.standing, self.badges = page.locator("#standing"), page.locator(".row:visible .badge")
        expect(page.get_by_role("button", name="Add photos")).to_be_visible()

    def fact(self, name):
        return self.page.locator(f"#facts [name={name}]")

    def drop(self, files):
        self.page.evaluate(DROP, [[name, list(content)] for name, content in files.items()])
        expect(self.status).to_contain_text("on the page")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def open(self, name):
        self.page.locator(".row button", has_text=name).click()

    def write(self):
        self.press("Write captions")
        expect(self.status).to_contain_text("Captions are written")

    def _downloaded(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value.path()

    def photos(self, folder):
        with zipfile.ZipFile(self._downloaded("Download photos")) as archive:
            archive.extractall(folder)
            return archive.namelist()

    def sheet(self):
        return list(csv.DictReader(io.StringIO(self._downloaded("Download sheet").read_text("utf-8-sig"))))
