// Whether a dev server speaks TLS, for one that does not print its URL.
import { connect } from "node:tls";

const HANDSHAKE_MS = 1000;
const MAX_REMEMBERED = 256;
/** A plain server may log the handshake as a bad request, so each run of a server is asked once. */
const answers = new Map<string, boolean>();

export async function speaksTls(run: string, host: string, port: number): Promise<boolean> {
  const key = `${port} ${run}`;
  const answer = answers.get(key) ?? (await handshake(host, port));
  if (answers.size >= MAX_REMEMBERED) answers.clear();
  if (answer !== undefined) answers.set(key, answer);
  return answer === true;
}

/** Nothing if the server was not ready to answer. No data is sent, so its certificate does not matter. */
function handshake(host: string, port: number): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, servername: "localhost", rejectUnauthorized: false });
    const timer = setTimeout(() => answer(undefined), HANDSHAKE_MS);
    function answer(tls: boolean | undefined): void {
      clearTimeout(timer);
      socket.destroy();
      resolve(tls);
    }
    socket.on("secureConnect", () => answer(true));
    // An alert is TLS too, as from a server that wants a client's certificate.
    socket.on("error", ({ code = "" }: NodeJS.ErrnoException) =>
      answer(code === "ECONNREFUSED" ? undefined : code.includes("ALERT")),
    );
  });
}
