/** The work's value, or undefined once the time is up. A frozen page can leave any call to it pending for ever. */
export function valueWithin<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
