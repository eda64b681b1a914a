// No test, and no process that a test starts, may reach a real service with a developer's credentials.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|GITHUB|GH|AWS|SIGNALBOX)_/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  CDK_DISABLE_CLI_TELEMETRY: "true",
});
