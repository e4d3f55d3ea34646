// serve.mjs PAGE PORT: serves the one file to this machine alone, on that port or, if it is taken, on a free one.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [page, port] = process.argv.slice(2);
const server = createServer((request, response) => {
  const isPage = ["/", "/index.html"].includes(request.url.split("?")[0]);
  response.writeHead(isPage ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
  response.end(isPage ? readFileSync(page) : "");
});
server.once("error", () => server.listen(0, "127.0.0.1"));
server.listen(Number(port), "127.0.0.1");
server.on("listening", () => {
  console.log(`pfa is at http://127.0.0.1:${server.address().port}/ until Ctrl-C.`);
  console.log(`The page is ${page}, which also works with no server.`);
});
