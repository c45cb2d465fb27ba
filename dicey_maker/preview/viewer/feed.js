// Talks to Blender: waits for news, and fetches the pieces of the scene that the page does not have yet.

const AT_ONCE = 200;

async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${response.status} for ${path}`);
  return response;
}

/** Calls `hear` with each change, until Blender has stopped. */
export async function listen(hear) {
  for (let [change, failures] = [0, 0]; failures < 3; ) {
    const news = await get(`news/${change}`).then((response) => response.text()).then((text) => JSON.parse(text || "{}")).catch(() => null);
    failures = news ? 0 : failures + 1;
    if (news?.change) hear(news);
    change = news?.change ?? change;
  }
}

let held = new Map();

/** The text of the JSON, and a function that gives a buffer. */
export async function fetchScene(layout) {
  const wanted = layout.buffers.flat();
  const missing = [...new Map(wanted.filter(([name]) => !held.has(name)))];
  const batches = Array.from({ length: Math.ceil(missing.length / AT_ONCE) }, (_, at) => missing.slice(at * AT_ONCE, (at + 1) * AT_ONCE));
  const [text] = await Promise.all([get(`pieces/${layout.json}`).then((response) => response.text()), ...batches.map(fetchBatch)]);
  const pieces = (held = new Map(wanted.map(([name]) => [name, held.get(name)])));
  return { text, buffer: (index) => new Blob(layout.buffers[index].map(([name]) => pieces.get(name))).arrayBuffer() };
}

async function fetchBatch(batch) {
  const data = await (await get(`pieces/${batch.map(([name]) => name)}`)).arrayBuffer();
  let offset = 0;
  for (const [name, length] of batch) held.set(name, new Uint8Array(data, (offset += length) - length, length));
}
