description: Work through the unresolved threads on one of your pull requests
steps:
  - plugin: github
    step: select_pr_for_review
  - plugin: github
    step: fetch_pending_comments
  - plugin: github
    step: check_clean_state
  - plugin: github
    step: checkout_pr_branch
  - plugin: github
    step: review_comments
  - plugin: github
    step: push_commits
    # Replies that name no commit are still worth sending.
    on_error: continue
  - plugin: github
    step: send_comment_replies
  - plugin: github
    step: request_review
  - plugin: github
    step: checkout_original_branch
