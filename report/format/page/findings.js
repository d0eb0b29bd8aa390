// findings.js - the list. Only the rows in sight exist, so any number is quick.

const ROW_HEIGHT = 58;

/** What is on show. filters is the part of the address that rows came from.
 * @type {{filters?: string, rows: Finding[][], chosen: number}} */
const listing = { rows: [], chosen: 0 };

/** @param {Finding[]} paths @param {number} index */
function drawRow(paths, index) {
	const [finding] = paths;
	const place = allFrames[finding.place];
	const bytes = SORT_KEYS.bytes(paths);
	const row = make("div.row", make("div", ...drawTitle(finding)),
		make("div.faint", paths.length > 1 && make("span.paths", plural(paths.length, "path"), bytes && `, ${formatBytes(bytes)}`),
			place && `${formatPlace(place)} · ${frameLabel(place)}`));

	Object.assign(row, { id: `row-${index}`, title: finding.message, role: "option",
		ariaSelected: String(index === listing.chosen), ariaPosInSet: index + 1, ariaSetSize: listing.rows.length });
	row.style.top = `${index * ROW_HEIGHT}px`;
	row.style.height = `${ROW_HEIGHT}px`;
	row.onclick = () => go({ finding: finding.id });
	return row;
}

/** A row that stays in sight stays the same element, or a click on it would be lost whenever the
 * list scrolls between the press and the release. */
function drawRows() {
	const { scrollTop, clientHeight } = byId("list");
	const first = Math.floor(scrollTop / ROW_HEIGHT);
	const count = Math.ceil(clientHeight / ROW_HEIGHT) + 1;
	const rows = byId("rows");
	const inSight = listing.rows.slice(first, first + count)
		.map((paths, index) => byId(`row-${first + index}`) ?? drawRow(paths, first + index));

	for (const row of [...rows.children].filter((drawn) => !inSight.includes(drawn)))
		row.remove();
	inSight.forEach((row, index) => row.isConnected || rows.insertBefore(row, rows.children[index] ?? null));
}

function revealChosenRow() {
	const list = byId("list");
	const top = listing.chosen * ROW_HEIGHT;

	list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
	list.setAttribute("aria-activedescendant", `row-${listing.chosen}`);
	byId("rows").replaceChildren();
	drawRows();
}

function drawFindings() {
	const filters = formatAddress(addressWith({ finding: "" }));
	const isNamed = (/** @type {Finding} */ finding) => finding.id === address.finding;

	if (filters !== listing.filters) {
		Object.assign(listing, { filters, rows: selectRows() });
		byId("rows").style.height = `${listing.rows.length * ROW_HEIGHT}px`;
		drawFilters(listing.rows);
	}
	listing.chosen = address.finding ? listing.rows.findIndex((paths) => paths.some(isNamed)) : 0;
	revealChosenRow();

	const paths = listing.rows[listing.chosen];
	const nothing = address.finding ? "The finding that the address names is not in this list."
		: report.findings.length ? "No finding matches." : "No findings to list.";

	byId("detail").replaceChildren(...paths ? drawDetail(paths.find(isNamed) ?? paths[0], paths)
		: [make("p.empty", nothing)]);
	byId("detail").scrollTop = 0;
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
	const page = Math.max(1, Math.floor(byId("list").clientHeight / ROW_HEIGHT));
	// In the search box, Home and End move the caret.
	const ends = event.target === byId("search") ? {} : { Home: -Infinity, End: Infinity };
	const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, ...ends }[event.key];
	const paths = listing.rows[Math.max(0, Math.min(listing.chosen + step, listing.rows.length - 1))];

	if (!paths || address.view !== "findings" || event.altKey || event.ctrlKey || event.metaKey ||
	    event.target.closest("#detail, select"))
		return;
	event.preventDefault();
	// Browsers ignore a flood of changes to the address, so a held key changes it on release.
	go({ finding: paths[0].id }, event.repeat ? "none" : "replace");
	if (event.repeat)
		document.onkeyup = () => {
			document.onkeyup = null;
			go({}, "replace");
		};
}

function listenToList() {
	document.onkeydown = moveByKey;
	byId("list").onscroll = drawRows;
	new ResizeObserver(drawRows).observe(byId("list"));
}
