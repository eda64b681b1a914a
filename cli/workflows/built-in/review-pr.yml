description: Review a pull request, and choose which comments to send as yourself
steps:
  - plugin: github
    step: select_pr_for_code_review
  - plugin: github
    step: fetch_pr_review_bundle
  - plugin: github
    step: build_change_manifest
  - plugin: github
    step: build_existing_comments_index
  - plugin: github
    step: build_review_checklist
  - plugin: github
    step: ai_review_plan
  - plugin: github
    step: validate_review_plan
  - plugin: github
    step: create_worktree
  - plugin: github
    step: resolve_review_context
  - plugin: github
    step: ai_review_findings
  - plugin: github
    step: normalize_findings
  - plugin: github
    step: dedupe_findings
  - plugin: github
    step: build_new_comment_actions
  - plugin: github
    step: build_thread_review_candidates
  - plugin: github
    step: build_thread_review_contexts
  - plugin: github
    step: ai_thread_resolution
  - plugin: github
    step: normalize_thread_decisions
  - plugin: github
    step: build_thread_actions
  - plugin: github
    step: validate_review_actions
  - plugin: github
    step: submit_review_actions
  - plugin: github
    step: cleanup_worktree
