// profile.js - one process's heap over time, and the stacks that filled it.

/**
 * @typedef {{bytes: number, blocks: number, frames: number[], marked?: number}} RankedStack
 * @typedef {{bytes: number, blocks: number, stacks: RankedStack[]}} Ranking
 * @typedef {{timeline: [number, number][], peak?: Ranking, allocations?: Ranking, live?: Ranking}} Profile
 *   A point of the timeline is seconds and bytes, which hold until the next.
 */

const RANKINGS = {
	live: { heading: "Live now", weight: "bytes", format: formatBytes },
	peak: { heading: "At the peak", weight: "bytes", format: formatBytes },
	allocations: { heading: "Allocated in all", weight: "blocks", format: formatCount },
};

/** @param {number} seconds */
const formatSeconds = (seconds) =>
	seconds < 1 ? `${Number((seconds * 1000).toPrecision(3))} ms` : `${Number(seconds.toPrecision(3))} s`;

/** @param {string} tag @param {Object<string, string|number>} attributes @param {...Node} children */
function makeSvg(tag, attributes, ...children) {
	const element = document.createElementNS("http://www.w3.org/2000/svg", tag);

	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, value);
	element.append(...children);
	return element;
}

/** @param {[number, number][]} timeline */
function drawTimeline(timeline) {
	const [peakTime, peak] = timeline.reduce((best, point) => point[1] > best[1] ? point : best);
	const [end] = timeline.at(-1);
	const x = (/** @type {number} */ seconds) => 100 * seconds / (end || 1);
	const steps = timeline.map(([seconds, bytes]) => `H${x(seconds)}V${100 - 100 * bytes / (peak || 1)}`);
	const words = `The peak of ${formatBytes(peak)} came after ${formatSeconds(peakTime)} of ${formatSeconds(end)}.`;
	const drawAxis = (/** @type {string} */ name, /** @type {string[]} */ labels) =>
		make(`div.axis.${name}`, ...labels.map((label) => make("span", label)));

	return make("div.part", make("h2", "Live bytes over time"), make("p.faint", words),
		make("div.panel.timeline",
			drawAxis("bytes", [peak, peak / 2, 0].map(formatBytes)),
			makeSvg("svg", { "viewBox": "0 0 100 100", "preserveAspectRatio": "none", "role": "img",
				"aria-label": words },
				makeSvg("path", { d: `M0 100${steps.join("")}V100Z` }),
				makeSvg("line", { x1: x(peakTime), x2: x(peakTime), y1: -4, y2: 100 })),
			drawAxis("time", [0, 0.25, 0.5, 0.75, 1].map((part) => formatSeconds(part * end)))));
}

/** The frames are drawn when they are asked for. @param {RankedStack} stack */
function drawRankedStack(stack) {
	const place = allFrames[stack.frames[stack.marked]];
	const details = make("details", make("summary", make("code", formatCallers(stack) || "no stack"),
		place?.line && make("code.faint", `  ${formatPlace(place)}`)));

	details.addEventListener("toggle", () => details.append(drawStack(stack)), { once: true });
	return details;
}

/** Stacks that would read alike are one row, which opens the heaviest.
 * @param {(RankedStack & FlameItem)[]} stacks heaviest first */
function mergeAlike(stacks) {
	const groups = groupBy(stacks, (stack) => `${formatCallers(stack)} ${allFrames[stack.frames[stack.marked]]?.line}`);
	const rows = [...groups.values()].map((alike) => ({ ...alike[0],
		...Object.fromEntries(["weight", "bytes", "blocks"].map((key) => [key, sumOf(alike, (stack) => stack[key])])) }));

	return sortBy(rows, ({ weight }) => weight);
}

/** @param {string} name in RANKINGS @param {Ranking} ranking */
function drawRanking(name, ranking) {
	const { heading, weight, format } = RANKINGS[name];
	const graph = buildFlameGraph(name, "all", ranking.stacks.map((stack) => ({ ...stack, weight: stack[weight] })));
	const rest = ranking[weight] - graph.root.weight;

	graph.root.weight = ranking[weight];
	return make(`div.part.${name}`,
		make("h2", `${heading}: ${plural(ranking.bytes, "byte")} in ${plural(ranking.blocks, "block")}`),
		make("p.faint", `Widths are ${weight}. Click a function to zoom.`,
			rest > 0 && ` Stacks too small to keep have the other ${format(rest)}.`),
		drawFlameGraph(graph, format),
		drawTable(mergeAlike(itemsUnder(zoomedBox(graph) ?? graph.root)), {
			"Allocated by": { key: formatCallers, draw: drawRankedStack },
			"Share": numberColumn((stack) => stack.weight / ranking[weight], (part) => `${(100 * part).toFixed(1)}%`),
			"Bytes": numberColumn(({ bytes }) => bytes, formatBytes),
			"Blocks": numberColumn(({ blocks }) => blocks, formatCount),
		}));
}

/** @param {number[]} indexes of processes @param {number} chosen */
function drawProcessChoice(indexes, chosen) {
	const choice = make("select.part", ...indexes.map((index) => {
		const { command, pid } = report.processes[index];

		return new Option(`${command} (pid ${pid})`, String(index), false, index === chosen);
	}));

	Object.assign(choice, { id: "process", ariaLabel: "Process" });
	choice.onchange = () => {
		go({ process: choice.value, zoom: "" });
		byId("process").focus();
	};
	return choice;
}

function drawProfile() {
	const chosen = report.profiled.find((index) => String(index) === address.process) ?? report.profiled[0];
	/** @type {Profile|undefined} */
	const profile = report.processes[chosen]?.profile;

	if (!profile)
		return [make("p.empty", "Run with --profile to see what was live at the peak, and who allocates most.")];
	return [
		report.profiled.length > 1 && drawProcessChoice(report.profiled, chosen),
		profile.timeline.length && drawTimeline(profile.timeline),
		...Object.keys(RANKINGS).map((name) => profile[name]?.blocks && drawRanking(name, profile[name])),
	].filter(Boolean);
}
