/** A browser without a screen: it keeps the deployment's cookies and follows redirects. */
export function newVisitor(box) {
  const cookies = new Map<string, string>();

  async function visit(address: string, form?: Record<string, string>) {
    const url = new URL(address, box.url);
    const cookie = url.origin === box.url ? [...cookies].map((pair) => pair.join("=")).join("; ") : "";
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      body: form && new URLSearchParams(form),
      headers: { cookie, accept: "text/html" },
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      cookies.set(name, value);
    }
    const [html, location] = [await response.text(), response.headers.get("location")];
    if (location) return visit(new URL(location, url).href);
    const csrf = /name="csrf" value="([^"]+)"/.exec(html)?.[1];
    return { url, html, csrf, status: response.status, headers: response.headers };
  }

  async function signIn(login: string, next = "/") {
    if (login === "operator") return visit((await box.json("/v1/sign-in-links", {})).url);
    return visit((await visit(`/sign-in/github?${new URLSearchParams({ next })}`)).url.href, { login });
  }

  return { visit, signIn, cookies };
}

export async function signedInAs(box, login: string) {
  const visitor = newVisitor(box);
  await visitor.signIn(login);
  return visitor;
}
