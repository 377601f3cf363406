"""A rule's page, in Markdown. The pages under `docs/rules/` are written from this."""

from tfls.rule_context.rule import Rule


def rule_page(rule: Rule) -> str:
    on_version = f", on Terraform {rule.version}" if rule.version else ""
    beside = "".join(f"With `{name}`:\n\n```hcl\n{text}```\n\n" for name, text in rule.beside.items())
    return (
        f"# {rule.name}\n\n{rule.summary}\n\n## Why it hurts\n\n{rule.why}\n\n"
        f"## Example\n\n{beside}Before{on_version}:\n\n```hcl\n{rule.before}```\n\n"
        f"After:\n\n```hcl\n{rule.after}```\n\n## Risk of the fix\n\n{rule.risk}\n"
    )
