"""Uses the HTML page as a reader would. tests/e2e/page runs this in a scratch directory."""

import json
import unittest
from pathlib import Path

from browser import PageTest, report
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

SCENES = '"$VICTIMS/formats/scenes"'
BUGS = '"$VICTIMS/formats/bugs"'
MIXED = f"--access=none --guard=none --show-leaks=all {SCENES} copy damage stale inner small large keep"
MANY = f"{BUGS} overflow ten-thousand"
CHOSEN = ".row[aria-selected=true]"


class Address(PageTest):
    def test_a_finding_has_a_link(self) -> None:
        self.open(report(MIXED))
        self.click(".row", "use-after-free")
        link = self.browser.current_url
        self.click(".row", "invalid-free")
        self.browser.back()
        self.wait_for(lambda: self.text("#detail h2 .kind") == "use-after-free")
        self.open(link)
        self.assertEqual(self.text(f"#detail h2 .kind, {CHOSEN} .kind"), "use-after-free|use-after-free")

    def test_a_stale_link_shows_no_other_finding(self) -> None:
        self.open(report(MIXED) + "#findings?finding=0123&sort=constructor&under=x&zoom=%")
        self.assertIn("not in this list", self.text("#detail"))
        self.assertEqual(self.text("#shown"), "7 of 7 findings")

    def test_filters_survive_a_reload(self) -> None:
        self.open(report(MIXED))
        self.click("#chips [value=leak]")
        self.find("#search").send_keys("lose_")
        Select(self.find("#sort")).select_by_value("place")
        rows = self.texts(".row")
        self.browser.refresh()
        self.assertEqual(self.texts(".row"), rows)
        self.assertEqual(self.text("#shown"), "2 of 7 findings")
        self.assertEqual(self.find("#search").get_property("value"), "lose_")
        self.assertEqual(self.find("#sort").get_property("value"), "place")
        self.assertEqual(self.text("#chips [aria-pressed=true]"), "leak 3")

    def test_the_list_agrees_with_the_search_box_after_back(self) -> None:
        self.open(report(MIXED))
        self.find("#search").send_keys("name = malloc")
        self.browser.get("about:blank")
        self.browser.back()
        self.wait_for(lambda: self.text("#shown") == "1 of 7 findings")
        self.assertEqual(self.find("#search").get_property("value"), "name = malloc")
        self.browser.back()
        self.wait_for(lambda: self.text("#shown") == "7 of 7 findings")
        self.assertEqual(self.find("#search").get_property("value"), "")


class FlameGraph(PageTest):
    def test_lost_and_reachable_bytes_are_apart(self) -> None:
        self.open(report(MIXED) + "#leaks")
        self.assertIn("1314 bytes", self.text("#summary").replace(",", ""))
        self.assertEqual(self.texts("#view-leaks h2"), ["1,314 bytes lost", "3,145,728 bytes still reachable"])
        self.assertNotIn("keep", self.text(".flame[id^=lost]"))
        self.assertIn("keep (3 MiB)", self.text(".flame[id^=reachable]"))

    def test_zoom_survives_a_reload_and_goes_back(self) -> None:
        self.open(report(MIXED) + "#leaks")
        self.click(".flame", "lose_small")
        self.browser.refresh()
        self.assertEqual(self.text(".flame[aria-current=true]"), "lose_small (314 B)")
        self.assertNotIn("lose_large", self.text(".flame"))
        self.browser.back()
        self.wait_for(lambda: "lose_large" in self.text(".flame"))

    def test_a_box_leads_to_its_findings(self) -> None:
        self.open(report(MIXED) + "#leaks?q=hides-them-all")
        self.click(".flame", "lose_small")
        self.click("#view-leaks a", "List the 1 finding under lose_small")
        self.wait_for(lambda: self.text("#shown") == "1 of 7 findings")
        self.assertIn("314 bytes", self.text("#detail h2"))
        self.click("#chips [value=under]")
        self.assertEqual(self.text("#shown"), "7 of 7 findings")

    def test_long_names_are_cut_to_what_tells_them_apart(self) -> None:
        self.open(report(MIXED))
        for name, brief in [
            ("void step<7>(int, int)", "void step<7>(int, int)"),
            ("std::pair<int, int> ns::deep::Tree<std::less<int>, long>::insert<char>(int&&) const", "Tree::insert"),
            ("operator new(unsigned long, std::align_val_t, std::nothrow_t const&)", "operator new"),
            ("std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char const*)", "std::operator<<"),
            ("(anonymous namespace)::run(int)::{lambda(int)#1}::operator()(int) const", "{lambda#1}::operator()"),
        ]:
            self.assertEqual(self.browser.execute_script("return briefName(arguments[0])", name), brief)

    def test_code_without_symbols_is_named_by_its_module(self) -> None:
        self.open(report('"$VICTIMS/formats/scenes-stripped" small') + "#leaks")
        self.assertIn("[scenes-stripped] (314 B)|malloc", self.text(".flame"))
        self.assertNotIn("/", self.text(".flame"))


class Profile(PageTest):
    def test_the_timeline_and_the_graphs(self) -> None:
        self.open(report('--profile "$VICTIMS/profile/phases"') + "#profile")
        self.assertRegex(self.text("#view-profile p"), "^The peak of 3.8 MiB came after")
        self.assertEqual(self.find(".timeline path").size["height"] // 10, 17)
        self.assertIn("At the peak: 4,000,000 bytes in 1,001 blocks", self.text(".peak h2"))
        self.assertIn("churn (5,000)", self.text(".allocations .flame"))
        self.click(".peak .flame", "fill_cache")
        self.browser.refresh()
        self.assertRegex(self.text(".peak td"), r"^fill_cache ← [^|]*\|25.0%\|976.6 KiB\|1,000$")
        self.click(".peak td summary")
        self.wait_for(lambda: "malloc(" in self.text(".peak .culprit pre"))

    def test_each_process_has_its_own(self) -> None:
        self.open(report('--profile "$VICTIMS/profile/phases" fork') + "#profile")
        self.assertIn("in_child", self.text(".peak .flame"))
        Select(self.find("#process")).select_by_index(1)
        self.browser.refresh()
        self.assertNotIn("in_child", self.text(".peak .flame"))

    def test_without_one_it_says_how_to_get_it(self) -> None:
        self.open(report(MIXED) + "#profile")
        self.assertIn("--profile", self.text("#view-profile"))


class BlockPicture(PageTest):
    def marked(self, mark: str) -> list[int]:
        cells = self.browser.find_elements("css selector", f".block .cell.{mark}")
        return [int(cell.get_attribute("title").removeprefix("offset ")) for cell in cells]

    def test_the_whole_access_is_marked(self) -> None:
        self.open(report(MIXED) + "#findings?q=long_copy")
        self.assertEqual(self.marked("within"), list(range(6)))
        self.assertEqual(self.marked("bad"), list(range(6, 14)))
        self.assertIn("×written out of bounds|·written within the block", self.text(".legend > *"))

    def test_only_damaged_bytes_are_marked(self) -> None:
        self.open(report(MIXED) + "#findings?q=scattered_damage")
        self.assertEqual(self.marked("bad"), [17, 18, 23, 24])
        self.assertEqual(self.marked("unsure"), [])
        self.assertIn("4 of 8 bytes overwritten", self.text("#detail h2"))
        self.assertIn("×damaged|fdintact fence", self.text(".legend > *"))

    def test_where_damage_was_noticed_is_not_blamed(self) -> None:
        self.open(report(MIXED) + "#findings?q=scattered_damage")
        self.assertEqual(self.texts(".culprit pre"), ["char *block = malloc(17);"])
        self.assertIn("scattered_damage", self.text(".bystander summary"))

    def test_a_read_is_no_damage(self) -> None:
        self.open(report(MIXED) + "#findings?q=stale_read")
        self.assertEqual(self.marked("bad"), list(range(8, 16)))
        self.assertIn("×read after the free", self.text(".legend > *"))

    def test_unset_bytes_are_marked(self) -> None:
        self.open(report(f"{SCENES} unset"))
        self.assertEqual(self.marked("bad"), list(range(12, 32)))
        self.assertIn("×used, but never written", self.text(".legend > *"))

    def test_a_bad_free_touches_no_byte(self) -> None:
        self.open(report(MIXED) + "#findings?q=inner_free")
        self.assertEqual((self.marked("bad"), self.marked("pointer")), ([], [8]))


class Verdict(PageTest):
    def test_only_a_program_that_ended_well_is_clean(self) -> None:
        for scene, verdict in [("", "Clean"), ("crash", "Died"), ("abort", "Died"), ("small", "Failed")]:
            self.open(report(f"{SCENES} {scene}"))
            red, green, *_ = self.find("#verdict").value_of_css_property("background-color")[5:].split(",")
            self.assertEqual((self.text("#verdict"), int(green) > int(red)), (verdict, scene == ""))

    def test_it_says_how_far_accesses_were_checked(self) -> None:
        report(f"--json=run.json {SCENES}")
        run = json.loads(Path("run.json").read_text())
        gap = {"module": "/lib<x>.so", "translated": 40, "native": 2, "cause": "no-unwind-tables"}
        run["processes"][0]["coverage"] = [gap]
        Path("run.json").write_text(json.dumps(run))
        self.open(report("report run.json") + "#processes")
        self.assertEqual(self.text(".coverage td"), "/lib<x>.so|40|2|the code has no unwind tables")

    def test_new_known_and_fixed_are_spelt_out(self) -> None:
        report(f"--json=known.json {SCENES} small copy")
        self.open(report(f"--baseline=known.json {SCENES} small large"))
        self.assertEqual(self.texts(".row .badge"), ["new", "known", "fixed"])
        self.click("#chips button", "fixed")
        self.assertIn("fixed since the baseline", self.text("#detail > p"))


class List(PageTest):
    def position(self) -> int:
        return int(self.find(CHOSEN).get_attribute("aria-posinset"))

    def test_a_small_window_has_room_for_it(self) -> None:
        self.open(report("--require=absent --require=missing " + MIXED))
        for width, height in [(640, 400), (360, 640)]:
            self.resize(width, height)
            self.wait_for(lambda: self.rows_in_sight() >= 2)
            self.assertTrue(self.find("#detail h2").is_displayed())

    def test_it_survives_a_resize_under_another_tab(self) -> None:
        self.open(report(MANY) + "#findings?paths=all")
        self.press(Keys.END)
        self.click("nav a", "Processes")
        self.resize(900, 900)
        self.click("nav a", "Findings")
        self.wait_for(lambda: self.rows_in_sight() >= 10)
        self.assertEqual(self.position(), 10001)
        self.assertLess(len(self.texts(".row")), 20)

    def test_keys_move_the_selection(self) -> None:
        self.open(report(MANY) + "#findings?paths=all")
        page = self.find("#list").size["height"] // self.find(".row").size["height"]
        for key, position in [
            (Keys.DOWN, 2), (Keys.PAGE_DOWN, 2 + page), (Keys.END, 10001),
            (Keys.PAGE_UP, 10001 - page), (Keys.HOME, 1), (Keys.UP, 1),
        ]:
            self.press(key)
            self.assertEqual(self.position(), position)
        self.find("#search").send_keys("eak", Keys.HOME, "l", Keys.DOWN)
        self.assertEqual((self.text("#shown"), self.position()), ("10,000 of 10,001 findings", 2))

    def test_rows_outlast_a_scroll(self) -> None:
        self.open(report(MANY) + "#findings?paths=all")
        third = self.find("#row-2")
        for top, first in [(120, "row-2"), (0, "row-0")]:
            self.browser.execute_script("byId('list').scrollTop = arguments[0]", top)
            self.wait_for(lambda: self.browser.execute_script("return byId('rows').firstChild.id") == first)
        third.click()
        self.assertEqual(self.position(), 3)

    def test_one_cause_is_one_row(self) -> None:
        self.open(report(MANY))
        self.assertEqual(self.text("#shown"), "10,001 of 10,001 findings, 2 causes")
        self.click(".row", "leak")
        first = self.text("#detail > p")
        self.assertIn("9,999 other paths", self.text("#detail h3"))
        self.click("#detail td a")
        self.wait_for(lambda: self.text("#detail > p") != first)
        self.assertEqual(self.text(f"{CHOSEN} .paths"), "10,000 paths, 78.1 KiB")

    def test_findings_and_tables_sort(self) -> None:
        self.open(report(MIXED))
        Select(self.find("#sort")).select_by_value("kind")
        self.assertEqual(self.texts(".row .kind"), sorted(self.texts(".row .kind")))
        Select(self.find("#sort")).select_by_value("bytes")
        self.assertRegex(self.text(".row").replace(",", ""), r"^[^|]*3145728 [^|]*\|leak1000 [^|]*\|leak314 ")
        self.click("nav a", "Heap use")
        self.click("#view-heap th", "Live bytes")
        self.assertEqual(self.texts("#view-heap td")[0], "larger")
        self.click("#view-heap th", "Live bytes")
        self.assertEqual(self.texts("#view-heap td:first-child")[-1], "larger")


class Stacks(PageTest):
    def test_library_frames_are_folded(self) -> None:
        self.open(report(f"{BUGS} zoo") + "#findings?q=asprintf")
        self.assertRegex(self.text(".fold summary"), r"^\d+ library frames in libc\.so\.6")
        self.assertEqual(self.texts(".fold .frame"), [])
        self.assertIn("asprintf(reinterpret_cast", self.text(".culprit pre"))
        self.click(".fold summary")
        self.assertIn("asprintf", self.text(".fold .frame"))

    def test_what_holds_a_block_is_told(self) -> None:
        self.open(report(MIXED) + "#findings?q=reachable")
        self.assertIn("held by: global `kept` -> this block", self.text("#detail code"))

    def test_the_programs_text_stays_text(self) -> None:
        self.open(report(f"{BUGS} hostile '<!--</script><img src=x>'"))
        self.assertIn("<img src=x onerror", self.text(".culprit code"))
        self.assertIn("<!--</script><img src=x>", self.text("#detail code"))
        for view in ["Leaked bytes", "Profile", "Heap use", "Processes"]:
            self.click("nav a", view)
        self.assertIn("<img src=x>", self.text("#view-processes code"))
        self.assertEqual(self.browser.find_elements("css selector", "img"), [])


if __name__ == "__main__":
    unittest.main()
