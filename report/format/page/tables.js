// tables.js - tables that sort by any column; heap use by size class, coverage and the processes.

const FIRST_TABLE_ROWS = 10;
const MORE_TABLE_ROWS = 200;

/**
 * @template Item
 * @typedef {{key: (item: Item) => number|string, draw?: (item: Item) => Node|string}} Column
 *   Without draw, a cell shows the key that it is sorted by.
 */

/**
 * @template Item
 * @param {(item: Item) => number|undefined} valueOf @param {(value: number) => Node|string} format
 * @returns {Column<Item>}
 */
const numberColumn = (valueOf, format) => ({
	key: (item) => valueOf(item) ?? -1,
	draw: (item) => valueOf(item) === undefined ? "" : format(valueOf(item)),
});

/**
 * @template Item
 * @param {Item[]} items @param {Object<string, Column<Item>>} columns by heading
 * @param {number} firstRows shown before the reader asks for more
 */
function drawTable(items, columns, firstRows = FIRST_TABLE_ROWS) {
	const head = make("tr");
	const body = make("tbody");
	const more = make("button.more");
	let sorted = items;
	const showRows = (/** @type {number} */ count) => {
		body.append(...sorted.slice(body.rows.length, count).map((item) =>
			make("tr", ...Object.values(columns).map(({ key, draw = key }) => make("td", draw(item))))));
		more.textContent = `Show more (${formatCount(items.length - body.rows.length)} left)`;
		more.hidden = body.rows.length === items.length;
	};

	for (const [heading, { key }] of Object.entries(columns)) {
		const cell = head.appendChild(make("th", make("button", heading)));

		cell.onclick = () => {
			const [usual, other] = typeof key(items[0]) === "number" ? ["descending", "ascending"]
				: ["ascending", "descending"];
			const order = cell.ariaSort === usual ? other : usual;
			const count = body.rows.length;

			for (const each of head.cells)
				each.ariaSort = each === cell ? order : null;
			sorted = order === usual ? sortBy(items, key) : sortBy(items, key).reverse();
			body.replaceChildren();
			showRows(count);
		};
	}
	more.onclick = () => showRows(body.rows.length + MORE_TABLE_ROWS);
	showRows(firstRows);
	return make("div", make("div.panel.table", make("table", make("thead", head), body)), more);
}

/** A column of bars. @param {string} member @param {(value: number) => string} format */
function barColumn(member, format) {
	const most = Math.max(1, ...report.classes.map((sizeClass) => sizeClass[member]));

	return numberColumn((sizeClass) => sizeClass[member], (value) => {
		const bar = make("i");

		bar.style.width = `calc((100% - 7em) * ${value / most})`;
		return make("div.bar", bar, make("span", format(value)));
	});
}

function drawHeap() {
	if (report.classes.length === 0)
		return [make("p.empty", "No process reported its heap use.")];
	return [make("h2", "Heap use by size class"), make("p.faint", "Summed over your processes, as each ended."),
		drawTable(report.classes, {
			"Block size": numberColumn(({ largest }) => largest ?? Infinity,
				(size) => size === Infinity ? "larger" : `up to ${formatBytes(size)}`),
			"Allocations": barColumn("total", formatCount),
			"Live bytes": barColumn("live", formatBytes),
			"Live blocks": numberColumn(({ liveBlocks }) => liveBlocks, formatCount),
			"Free space": numberColumn(({ free }) => free, formatBytes),
		}, MORE_TABLE_ROWS)];
}

function drawCoverage() {
	if (report.coverage.length === 0)
		return [];
	return [make("div.part.coverage", make("h2", "Loads and stores checked"),
		make("p.faint", "Functions that ran, by module. Elsewhere, checked calls, fences and guard pages keep watch."),
		drawTable([...report.coverage].sort((a, b) => a.system - b.system), {
			"Module": { key: ({ module }) => module,
				draw: ({ module, system }) => make(system ? "code.faint" : "code", module) },
			"Checked": numberColumn(({ translated }) => translated, formatCount),
			"Not checked": numberColumn(({ native }) => native, formatCount),
			"Why not": { key: ({ cause }) => cause, draw: ({ cause }) => make("span.advisory", cause) },
		}))];
}

function drawProcesses() {
	const bytes = (/** @type {string} */ member) => numberColumn(({ usage }) => usage?.[member], formatBytes);

	if (report.processes.length === 0)
		return [make("p.empty", "No process was checked.")];
	return [...drawCoverage(), make("h2", "Processes"), make("p.faint", "Yours first, then the system's."),
		drawTable([...report.processes].sort((a, b) => a.system - b.system), {
			"Command": { key: ({ command }) => command,
				draw: ({ command, system }) => make(system ? "code.faint" : "code", command) },
			"Process": numberColumn(({ pid }) => pid, String),
			"Status": { key: ({ status }) => String(status ?? "unknown") },
			"Leak scan": { key: ({ scan }) => scan,
				draw: ({ scan }) => make(scan === "complete" ? "span" : "span.advisory", scan) },
			"Allocations": numberColumn(({ allocations }) => allocations, formatCount),
			"Guarded": numberColumn(({ guarded }) => guarded, formatCount),
			"Total": bytes("total"),
			"Peak": bytes("peak"),
			"Live": bytes("live"),
			"Free": bytes("free"),
			"Fragmentation": numberColumn(({ usage }) => usage?.free ? 1 - usage.largestFree / usage.free : undefined,
				(part) => `${Math.round(100 * part)}%`),
		}, MORE_TABLE_ROWS)];
}
