"""The dashboard in headless Chromium, against server.rs. Run it with scripts/test-browser."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest
import urllib.parse
import urllib.request

from playwright.sync_api import expect, sync_playwright

TOKEN = "s3cret"
MARKUP_NAME = "<img src=x onerror=alert(1)>/\"it's\" 請求書"
MARKUP_ERROR = "</pre><script>alert(2)</script><b>bold</b>"

expect.set_options(timeout=30_000)


def setUpModule():
    global browser
    playwright = sync_playwright().start()
    unittest.addModuleCleanup(playwright.stop)
    browser = playwright.chromium.launch(executable_path=os.environ["CHROMIUM"])
    unittest.addModuleCleanup(browser.close)


class DashboardCase(unittest.TestCase):
    server_arguments = []

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.config = pathlib.Path(folder.name, "scheduling.toml")
        self.config.touch()
        environment = {**os.environ, "SCHEDULING_CONFIG": str(self.config)}
        command = [os.environ["DASHBOARD_SERVER"], *self.server_arguments]
        server = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(server.communicate)
        self.port = int(server.stdout.readline())
        self.origin = f"http://127.0.0.1:{self.port}"
        self.page = browser.new_page()
        self.addCleanup(self.page.close)

        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("console", self.note_policy_violation)

    def tearDown(self):
        self.assertEqual(self.faults, [])

    def note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def api(self, method, path, **query):
        url = f"{self.origin}/ops/jobs/api/{path}?{urllib.parse.urlencode(query)}"
        request = urllib.request.Request(url, method=method, headers={"Authorization": f"Bearer {TOKEN}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def type_token(self, token):
        self.page.get_by_label("Admin token").fill(token)
        self.page.keyboard.press("Enter")

    def sign_in(self, path="/ops/jobs"):
        self.page.goto(self.origin + path)
        self.type_token(TOKEN)
        expect(self.button("Reload config")).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def row(self, job):
        return self.page.get_by_role("row").filter(has=self.link(job))


class SmallApplication(DashboardCase):
    def test_signs_in_and_out(self):
        self.page.goto(f"{self.origin}/ops/jobs/")
        self.type_token("wrong")
        expect(self.page.get_by_text("That token is wrong.")).to_be_visible()
        self.assertNotIn("invoices", self.page.content())
        self.type_token(f" {TOKEN} ")
        expect(self.row("invoices")).to_be_visible()
        self.page.reload()
        self.button("Sign out").click()
        expect(self.page.get_by_label("Admin token")).to_be_focused()
        self.assertNotIn("invoices", self.page.content())

    def test_a_run_appears_unasked(self):
        self.sign_in()
        expect(self.row("invoices")).to_contain_text("not run yet")
        self.api("POST", "jobs/invoices/run")
        expect(self.row("invoices")).to_contain_text("succeeded")
        self.page.locator(".timeline a").click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text("invoices")
        expect(self.page.locator(".runs tbody tr")).to_have_count(1)

    def test_pauses_resumes_and_runs(self):
        self.sign_in()
        for job in ["invoices", ".."]:
            self.button(f"Pause {job}").click()
            expect(self.row(job)).to_contain_text("paused")
            self.assertTrue(self.api("GET", "job", name=job)["paused"])
            self.button(f"Resume {job}").click()
            expect(self.row(job)).to_contain_text("not run yet")
            self.button(f"Run {job}").dblclick(delay=100)
            expect(self.row(job)).to_contain_text("succeeded")
            self.assertEqual(self.api("GET", "job", name=job)["runs"], 1)

    def test_a_refused_run_says_why_and_its_pool_shows_load(self):
        self.sign_in()
        self.button("Run endless").click()
        expect(self.row("endless")).to_contain_text("running")
        self.button("Run endless").click()
        expect(self.page.locator(".notice.bad")).to_contain_text("running")
        # One of eight slots is in use, which is this far down the chart.
        expect(self.page.locator('.lane[data-key=default] polyline[points*=",86."]')).to_be_attached()

    def test_reloads_a_good_config_and_refuses_a_bad_one(self):
        self.sign_in()
        self.config.write_text('[jobs.invoices]\ncron = "0 0 25 * * *"')
        with self.page.expect_response("**/api/reload") as reload:
            self.button("Reload config").click()
        self.assertEqual(reload.value.status, 422)
        expect(self.page.locator(".notice.bad")).to_contain_text("hour `25`")
        self.config.write_text("[jobs.invoices]\nenabled = false")
        self.button("Reload config").click()
        expect(self.button("Run invoices")).to_be_disabled()

    def test_markup_stays_text(self):
        self.sign_in()
        injected = self.page.locator("body script, main img, .notices img, b:text('bold'), i:text('pool')")
        self.button(f"Run {MARKUP_NAME}").click()
        expect(self.row(MARKUP_NAME)).to_contain_text(MARKUP_ERROR)
        expect(self.row(MARKUP_NAME)).to_contain_text("<i>pool</i>")
        expect(injected).to_have_count(0)
        self.link(MARKUP_NAME).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(MARKUP_NAME)
        expect(self.page.locator("pre")).to_have_text(MARKUP_ERROR)
        expect(injected).to_have_count(0)

    def test_the_keyboard_is_enough_and_focus_outlives_updates(self):
        self.sign_in()
        self.page.keyboard.press("/")
        self.page.keyboard.type("INVO")
        expect(self.page.locator(".jobs tbody tr")).to_have_count(1)
        for key in ["Tab", "Tab", "Tab", "Enter"]:
            self.page.keyboard.press(key)
        expect(self.row("invoices")).to_contain_text("succeeded")
        expect(self.button("Run invoices")).to_be_focused()

    def test_a_focused_button_never_becomes_another_jobs(self):
        for job in ["backup", "invoices"]:
            self.api("POST", f"jobs/{job}/pause")
        self.sign_in("/ops/jobs#state=paused")
        self.button("Resume backup").press("Enter")
        expect(self.row("backup")).to_have_count(0)
        expect(self.page.locator("button:focus")).to_have_count(0)

    def test_every_page_fits_a_phone(self):
        self.api("POST", "job/run", name=MARKUP_NAME)
        self.page.set_viewport_size({"width": 360, "height": 740})
        self.sign_in()
        for link in [MARKUP_NAME, "Pools", "Overview"]:
            self.link(link).click()
            expect(self.page).to_have_title(f"{link} · scheduling")
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360, link)

    def test_the_theme_follows_the_system_until_it_is_switched(self):
        self.page.emulate_media(color_scheme="dark")
        self.sign_in()
        expect(self.page.locator("body")).to_have_css("background-color", "rgb(13, 16, 23)")
        self.button("Switch theme").click()
        self.page.reload()
        expect(self.page.locator("body")).to_have_css("background-color", "rgb(244, 245, 249)")

    def test_says_when_it_is_not_live_and_recovers(self):
        self.sign_in()
        self.page.context.set_offline(True)
        expect(self.page.get_by_role("alert")).to_contain_text("Not updating")
        self.page.context.set_offline(False)
        expect(self.page.get_by_role("alert")).to_be_empty()

    def test_without_a_token_only_its_own_page_can_act(self):
        # To a browser, `localhost` is another site than `127.0.0.1`.
        self.page.goto(f"http://localhost:{self.port}/blank")
        self.page.set_content(f'<form method=post action="{self.origin}/open/api/jobs/backup/pause"><button>Go')
        with self.page.expect_navigation() as navigation:
            self.button("Go").click()
        self.assertEqual(navigation.value.status, 403)
        self.page.goto(f"{self.origin}/open")
        self.button("Pause backup").click()
        expect(self.row("backup")).to_contain_text("paused")


class LargeApplication(DashboardCase):
    server_arguments = ["large"]

    def test_holds_one_page_of_jobs_and_pools(self):
        self.sign_in()
        self.page.get_by_label("Pages of jobs").get_by_text("Next").click()
        expect(self.page.get_by_text("26–50 of 100,005 jobs")).to_be_visible()
        self.assertLess(self.page.locator("*").count(), 1000)
        self.page.get_by_label("Search jobs").fill("99999")
        self.button("Run tenant-99999").click()
        expect(self.page.locator(".lane[data-key=shard-099] .timeline a")).to_have_count(1)
        self.link("Pools").click()
        expect(self.page.locator(".pool")).to_have_count(12)
        self.page.get_by_label("Search pools").fill("shard-299")
        expect(self.page.locator(".pool h2")).to_have_text(["shard-299"])


if __name__ == "__main__":
    unittest.main()
