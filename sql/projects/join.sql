-- Parameters: :project :joined_to
INSERT OR IGNORE INTO project_links (project, joined_to) VALUES (:project, :joined_to)
