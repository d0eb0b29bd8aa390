// Appended to an HTML report: uses the page as a reader would, and leaves only what it saw.
(async () => {
	const seen = [];
	const all = (selector) => [...document.querySelectorAll(selector)];
	const note = (label, selector) =>
		seen.push(`${label}: ${all(selector).map((element) => element.textContent).join("|")}`);
	const search = (text) => {
		all("#search")[0].value = text;
		all("#search")[0].dispatchEvent(new Event("input"));
	};
	const visit = (view) => new Promise((resolve) => {
		addEventListener("hashchange", resolve, { once: true });
		all(`nav a[href="#${view}"]`)[0].click();
	});

	addEventListener("error", (event) => seen.push(`ERROR ${event.message}`));
	note("verdict", "#verdict");
	note("all", "#shown");
	seen.push(`few rows: ${all(".row").length < 50}`);
	all("#chips button[value=overflow]")[0].click();
	note("filtered", "#shown");
	note("source", ".culprit pre");
	note("damaged", ".zone.fence .cell.bad");
	all("#chips button[value=overflow]")[0].click();
	search("ONERROR.c hostile");
	note("nothing", "#shown");
	search("hostile() ::error.c");
	note("found", "#shown");
	note("path", ".culprit code");
	seen.push(`images: ${all("img").length}`);
	await visit("leaks");
	all(".flame").find((box) => box.textContent.startsWith("void step<7>")).click();
	note("zoomed", ".flame[style*='width: 100%']");
	await visit("heap");
	note("smallest class", "#view-heap tbody tr:first-child td");
	await visit("processes");
	note("command", "#view-processes code");
	document.documentElement.textContent = seen.join("\n");
})();
