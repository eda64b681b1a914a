description: Describe the current branch, push it and open a pull request
steps:
  - plugin: github
    step: ai_suggest_pr_description
  - plugin: github
    step: prompt_for_pr_title
  - plugin: github
    step: prompt_for_pr_body
  - plugin: github
    step: prompt_for_labels
  - plugin: github
    step: create_pr
