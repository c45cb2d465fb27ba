// The page's panels. All that comes from the scene goes in as text.

export const byId = (id) => document.getElementById(id);
const counted = (count) => count.toLocaleString("en");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const press = (button, isOn) => button.setAttribute("aria-pressed", isOn);
export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

export function showStatus({ title, target, failure, baking, isStopped, isLoaded }) {
  document.title = byId("title").textContent = title ?? "Dicey Maker";
  byId("target").textContent = target ?? "";
  byId("status").dataset.state = isStopped || !isLoaded ? "waiting" : failure ? "failed" : "live";
  byId("state").textContent = isStopped ? "Stopped" : failure ? "Out of date" : !isLoaded ? "Loading…" : baking ? "Making textures…" : "Live";
  Object.assign(byId("failure"), { hidden: !failure, textContent: failure ?? "" });
}

export function showTotals({ calls, triangles }) {
  byId("calls").textContent = counted(calls);
  byId("triangles").textContent = counted(triangles);
}

export function showFindings(findings) {
  const [summary, list] = byId("findings").children;
  byId("findings").hidden = !findings.length;
  summary.textContent = `${findings.length} ${findings.length === 1 ? "finding" : "findings"}`;
  list.replaceChildren(...findings.map(([severity, note]) => element("li", { className: severity }, note)));
}

/** It keeps its choice if that is still there. */
export function showChoices(select, labels) {
  const chosen = select.value;
  select.replaceChildren(...labels.map((label) => element("option", { value: label }, label)));
  if (labels.includes(chosen)) select.value = chosen;
}

export function showTags(level, chosen, toggle) {
  const counts = Map.groupBy(level.entities.flatMap((entity) => entity.tags), String);
  const buttons = [...counts.keys()].sort().map((tag) => {
    const button = element("button", { onclick: () => press(button, toggle(tag)) }, tag, element("span", {}, counted(counts.get(tag).length)));
    press(button, chosen.has(tag));
    return button;
  });
  byId("tags").replaceChildren(...buttons);
  byId("tags").hidden = !buttons.length;
}

export function showTrigger(name, isEntered) {
  const item = element("li", { className: "card", onanimationend: () => item.remove() }, `${isEntered ? "Entered" : "Left"} `, element("b", {}, name));
  byId("fired").append(item);
}

/** `select` follows a reference, and `hide` takes the entity out of the way. */
export function showEntity(entity, { select, hide }) {
  byId("inspector").hidden = !entity;
  if (!entity) return;
  const shown = (value) => {
    const target = entity.level.follow(value);
    if (target) return element("button", { onclick: () => select(target) }, target.name);
    return typeof value === "string" ? value : (value?.name ?? JSON.stringify(value));
  };
  const list = (values) => element("dl", {}, ...Object.entries(values).flatMap(([key, value]) => [element("dt", {}, key), element("dd", {}, shown(value))]));
  const { dt_behaviors: behaviors = [], dt_kind: kind, dt_cell: cell } = entity.extras;
  const { SW_prefab_instance: prefab, OMI_physics_body: body } = entity.extensions;
  const facts = Object.entries({ kind, cell, prefab: prefab?.source, body: body?.motion?.type }).filter(([, value]) => value);
  const own = Object.entries(entity.extras).filter(([key]) => !key.startsWith("dt_"));
  byId("inspector").replaceChildren(
    element("h2", {}, entity.name ?? ""),
    ...entity.tags.map((tag) => element("span", { className: "chip" }, tag)),
    list(Object.fromEntries([...facts, ...own])),
    ...behaviors.flatMap(({ type, ...values }) => [element("h3", {}, type), list(values)]),
    element("button", { onclick: () => hide(entity), title: "Until the next change, it is neither seen nor in the way" }, "Hide"),
  );
}
