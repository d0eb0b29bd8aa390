// leaks.js - leaked bytes by allocation stack. What is lost and what is not have a graph each.

const LEAK_GRAPHS = [
	{ id: "lost", words: "lost", classes: ["definite", "indirect"] },
	{ id: "possible", words: "possibly lost", classes: ["possible"] },
	{ id: "reachable", words: "still reachable", classes: ["reachable"] },
	{ id: "growth", words: "gained since the last snapshot", classes: ["growth"] },
];

/** @type {(FlameGraph & {words: string})[]|undefined} */
let builtLeakGraphs;

function leakGraphs() {
	builtLeakGraphs ??= LEAK_GRAPHS.map(({ id, words, classes }) => {
		const items = report.findings
			.filter(({ leak, state }) => classes.includes(leak?.class) && state !== "fixed")
			.map((finding) => ({ finding, weight: finding.leak.bytes,
				frames: finding.stacks.find((stack) => stack.alloc)?.frames ?? [] }));

		return { words, ...buildFlameGraph(id, `all ${words}`, items) };
	}).filter(({ root }) => root.weight > 0);
	return builtLeakGraphs;
}

/** @param {string|undefined} id @returns {FlameBox|undefined} */
const leakBox = (id) => id ? leakGraphs().map(({ boxes }) => boxes.get(id)).find(Boolean) : undefined;

/** @param {FlameGraph & {words: string}} graph */
function drawLeakGraph(graph) {
	const { root, words } = graph;
	const focus = zoomedBox(graph) ?? root;
	const findings = itemsUnder(focus).map((item) => item.finding);
	const filters = { ...NO_FILTERS, under: focus.id };
	// The header counts only the bytes that fail the run.
	const states = [...groupBy(itemsUnder(root), (item) => item.finding.state)].map(([state, items]) =>
		`${STATES[state].meaning}: ${plural(sumOf(items, (item) => item.weight), "byte")}`);

	return make("div.part",
		make("h2", `${plural(root.weight, "byte")} ${words}`),
		make("p.faint", states.join(" · ")),
		drawFlameGraph(graph, formatBytes),
		make("h3", drawLink({ ...filters, view: "findings", finding: "" },
			`List the ${plural(findings.length, "finding")}${focus === root ? "" : ` under ${focus.name}`}`)),
		zoomedBox(graph) && drawFindingTable(findings, filters));
}

function drawLeaks() {
	if (leakGraphs().length === 0)
		return [make("p.empty", "No leaked bytes to show.")];
	return [...leakGraphs().map(drawLeakGraph),
		make("p.faint", "Each function lies under its caller; yours are coloured. Click one to zoom.")];
}
