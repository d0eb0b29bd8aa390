// tables.js - heap use by size class, and the processes.

const TABLE_PAGE = 200;

/**
 * @template Item
 * @param {Item[]} items
 * @param {Object<string, (item: Item) => Node|string>} columns by heading
 */
function drawTable(items, columns) {
	const body = make("tbody");
	const more = make("button.more", "Show more");
	const head = make("tr", ...Object.keys(columns).map((heading) => make("th", heading)));

	more.onclick = () => {
		for (const item of items.slice(body.rows.length, body.rows.length + TABLE_PAGE))
			body.append(make("tr", ...Object.values(columns).map((cell) => make("td", cell(item)))));
		more.hidden = body.rows.length === items.length;
	};
	more.click();
	return make("div", make("div.panel.table", make("table", make("thead", head), body)), more);
}

/** A column of bars. @param {string} member @param {(value: number) => string} format */
function barColumn(member, format) {
	const most = Math.max(1, ...report.classes.map((sizeClass) => sizeClass[member]));

	return (/** @type {Object<string, number>} */ sizeClass) => {
		const bar = make("i");

		bar.style.width = `calc((100% - 7em) * ${sizeClass[member] / most})`;
		return make("div.bar", bar, make("span", format(sizeClass[member])));
	};
}

/** @param {HTMLElement} view */
function drawHeap(view) {
	if (report.classes.length === 0) {
		view.append(make("p.empty", "No process reported its heap use."));
		return;
	}
	view.append(make("h2", "Heap use by size class"),
		make("p.faint", "Summed over your processes, as each ended."),
		drawTable(report.classes, {
			"Block size": ({ largest }) => largest === undefined ? "larger" : `up to ${formatBytes(largest)}`,
			"Allocations": barColumn("total", formatCount),
			"Live bytes": barColumn("live", formatBytes),
			"Live blocks": ({ liveBlocks }) => formatCount(liveBlocks),
			"Free space": ({ free }) => formatBytes(free),
		}));
}

/** @param {HTMLElement} view */
function drawProcesses(view) {
	const bytes = (/** @type {string} */ member) => ({ usage }) => usage && formatBytes(usage[member]);

	view.append(make("h2", "Processes"), make("p.faint", "Yours first, then the system's."),
		drawTable([...report.processes].sort((a, b) => a.system - b.system), {
			"Command": ({ command, system }) => make(system ? "code.faint" : "code", command),
			"Process": ({ pid }) => String(pid),
			"Status": ({ status }) => String(status ?? "unknown"),
			"Leak scan": ({ scan }) => make(scan === "complete" ? "span" : "span.advisory", scan),
			"Allocations": ({ allocations }) => formatCount(allocations),
			"Guarded": ({ guarded }) => formatCount(guarded),
			"Total": bytes("total"),
			"Peak": bytes("peak"),
			"Live": bytes("live"),
			"Free": bytes("free"),
			"Fragmentation": ({ usage }) =>
				usage?.free && `${Math.round(100 * (1 - usage.largestFree / usage.free))}%`,
		}));
}
