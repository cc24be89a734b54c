"""The calls that the dashboard makes, each served as POST /ui/NAME. types.d.ts describes their replies."""

from wellkept.server.dashboard.views import answers, changes, memories, projects, review

EXPORT = memories.export
VIEWS = {
    view.name: view
    for view in (
        memories.overview,
        memories.memories,
        memories.detail,
        memories.conversations,
        memories.conversation,
        memories.tools,
        projects.projects,
        projects.project,
        projects.subjects,
        projects.subject,
        projects.merge_subjects,
        projects.part_subject,
        review.review,
        review.suggestions,
        answers.ask,
        answers.activity,
        answers.decisions,
        changes.add,
        changes.change_several,
        changes.what_would_go,
        changes.forget,
        changes.update,
        changes.merge,
        changes.report_wrong,
    )
}
