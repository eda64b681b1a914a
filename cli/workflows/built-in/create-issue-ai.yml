description: Turn a rough request into an issue
steps:
  - plugin: github
    step: prompt_for_issue_body_step
  - plugin: github
    step: ai_suggest_issue_title_and_body
  - plugin: github
    step: prompt_for_labels
  - plugin: github
    step: prompt_for_self_assign
  - plugin: github
    step: preview_and_confirm_issue
  - plugin: github
    step: create_issue
