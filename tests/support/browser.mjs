// Drives Chromium. It answers one JSON request a line: the path of a method of the page, and its arguments.
import readline from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
let page, problems, requests;

async function answer([method, ...values]) {
  if (method === "open") {
    await page?.close();
    page = await browser.newPage({ viewport: values[0] });
    problems = [];
    requests = [];
    page.on("request", (request) => requests.push(request.url()));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(String(error)));
    return;
  }
  if (method === "problems") return problems;
  if (method === "requests") return requests.splice(0);
  const [name, ...owners] = method.split(".").reverse();
  const result = await owners.reduceRight((owner, part) => owner[part], page)[name](...values);
  return method === "evaluate" || method === "innerText" ? result : null;
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const reply = answer(JSON.parse(line)).then((value) => ({ value: value ?? null }));
  console.log(JSON.stringify(await reply.catch((error) => ({ failure: `${error} ${problems}` }))));
}
await browser.close();
