import { expect, it } from "vitest";
import { createHandler } from "../../../lambdas/api.ts";
import { DAY, HOUR, MINUTE, utcDay } from "../../../shared/util/time.ts";
import { startHarness } from "../../support/harness.ts";
import { asOperator } from "../../support/operator.ts";
import { startShop } from "../../support/shop.ts";
import { newVisitor, signedInAs } from "../../support/visitor.ts";

it("shows each person only what they can read, and drops what has closed", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "x\n" }, { title: "Private plans" });
  const { id } = await shop.sweep("pr-steward", { repos: ["acme/shop"] });
  const { store } = (await asOperator(shop)).services;
  const ref = await store.repositoryNamed("acme/shop").get();
  await store.daily(ref, utcDay(shop.clock.now())).add({ usd: 1.5, raised: 3, fixed: 2 });
  await store.daily(ref, utcDay(shop.clock.now() - 10 * DAY)).add({ usd: 2, raised: 1, declined: 1 });

  const member = newVisitor(shop);
  expect((await member.visit("/pulls/acme/shop/1")).url.pathname).toBe("/sign-in");
  expect((await member.signIn("contributor", "/pulls/acme/shop/1")).html).toContain("Private plans");
  expect((await member.visit("/insights")).html).toMatch(/\$3\.50.*>4<.*50%.*25%/s);
  expect((await member.visit("/insights?days=7")).html).toMatch(/\$1\.50.*>3<.*67%.*0%/s);
  expect((await member.visit("/pulls/acme/shop/99")).html).toContain("has not seen acme/shop#99");

  const outsider = await signedInAs(shop, "outsider");
  const emptyStates = { "/": "No open pull requests yet", "/sweeps": "No sweeps yet", "/insights": "No spend" };
  for (const [path, text] of Object.entries(emptyStates)) {
    const { html } = await outsider.visit(path);
    expect(html).toContain(text);
    expect(html).not.toMatch(/acme|Private plans/);
  }
  for (const path of ["/pulls/acme/shop/1", `/sweeps/${id}`, "/pulls/acme/shop/x", "/nowhere"]) {
    expect(await outsider.visit(path), path).toMatchObject({ status: 404, html: expect.stringContaining("<h1>") });
  }

  expect((await member.visit("/")).html).toMatch(/<h2>Ready to merge.*Private plans/s);
  await shop.during(() => pull.close());
  expect((await member.visit("/")).html).not.toContain("Private plans");
  expect((await store.listOpenPulls({ limit: 10 })).items).toEqual([]);
});

it("holds a pull request whose evaluation died, evaluated before or not, until one finishes", async () => {
  const shop = await startShop({ model: "none" });
  const ready = await shop.open({ "docs/a.md": "x\n" }, { title: "Was ready" });
  const operator = await signedInAs(shop, "operator");
  expect((await operator.visit("/pulls/acme/shop/1")).html).toContain("Every rail agrees");

  shop.expectErrors(/Server Error/);
  const mend = shop.github.intercept({ match: "POST /graphql", times: Infinity, fault: "502-before" });
  await shop.during(() => ready.setStatus({ context: "lint", state: "success" }));
  const unseen = await shop.open({ "docs/b.md": "x\n" }, { title: "Never evaluated" });
  mend();
  const { html } = await operator.visit("/");
  expect(html).toMatch(/<h2>Held by the gate.*Never evaluated.*broke while evaluating.*Was ready.*broke while/s);
  expect(html).not.toContain("<h2>Ready to merge");
  const page = await operator.visit("/pulls/acme/shop/1");
  expect(page.html).toContain("broke while evaluating");
  expect(page.html).not.toContain("Every rail agrees");

  await shop.during(() => ready.setStatus({ context: "docs", state: "success" }));
  await shop.during(() => unseen.close());
  const mended = await operator.visit("/");
  expect(mended.html).toMatch(/<h2>Ready to merge.*Was ready/s);
  expect(mended.html).not.toMatch(/broke while|Never evaluated/);
  shop.expectDeadLetters(6);
});

it("guards sign-in, sessions and forms", async () => {
  const written = [];
  const box = await startHarness({
    aroundAws(call, proceed) {
      if (call.operation === "PutItem") written.push(call.input.Item);
      return proceed();
    },
  });
  const member = newVisitor(box);
  const home = await member.signIn("maintainer", "//elsewhere.example/");
  expect(home.url.href).toBe(`${box.url}/`);
  expect(home.headers.get("content-security-policy")).toMatch(/^default-src 'none';.*form-action 'self';/);
  const session = member.cookies.get("signalbox-session");
  expect(written).toHaveLength(1);
  expect(JSON.stringify([written, box.logs, home.html])).not.toMatch(new RegExp(`\\bgh[a-z]_|${session}`));
  expect(Buffer.from(JSON.parse(written[0].data.S).sealed, "base64url").toString()).not.toContain("token");

  const stranger = newVisitor(box);
  const authorize = (await member.visit("/sign-in/github")).url.href;
  expect((await stranger.visit(authorize, { login: "outsider" })).status).toBe(403);

  const operator = await signedInAs(box, "operator");
  expect((await operator.visit("/writes/pause", {})).status).toBe(403);
  expect((await operator.visit("/writes/pause", { csrf: home.csrf })).status).toBe(403);
  expect((await member.visit("/writes/pause", { csrf: home.csrf })).html).toContain("Only the operator");
  expect(await box.json("/v1/writes")).toEqual({ paused: false });

  expect((await member.visit("/sign-out", {})).status).toBe(403);
  await member.visit("/sign-out", { csrf: home.csrf });
  member.cookies.set("signalbox-session", session);
  expect((await member.visit("/")).url.pathname).toBe("/sign-in");

  const once = await box.json("/v1/sign-in-links", {});
  await fetch(once.url, { method: "HEAD", redirect: "manual" });
  const racers = await Promise.all([1, 2, 3].map(() => newVisitor(box).visit(once.url)));
  expect(racers.map(({ status }) => status).sort()).toEqual([200, 410, 410]);
  const late = await box.json("/v1/sign-in-links", {});
  box.clock.advance(16 * MINUTE);
  expect((await stranger.visit(late.url)).status).toBe(410);
  expect((await operator.visit("/")).url.pathname).toBe("/");
  box.clock.advance(8 * HOUR);
  expect((await operator.visit("/")).url.pathname).toBe("/sign-in");

  const { host } = await asOperator(box);
  const overTls = createHandler({ ...host, env: { ...host.env, SIGNALBOX_URL: "https://signalbox.example" } });
  const requestContext = { domainName: "signalbox.example", http: { method: "GET" } };
  const event = { rawPath: "/sign-in/github", rawQueryString: "", headers: {}, requestContext };
  const { cookies } = await overTls(event, { getRemainingTimeInMillis: () => 29_000 });
  expect(cookies).toEqual([expect.stringMatching(/^__Host-signalbox-sign-in-\w+=.*HttpOnly; Secure; SameSite=Lax$/)]);
});
