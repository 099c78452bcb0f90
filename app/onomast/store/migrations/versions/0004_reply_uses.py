"""Which jobs and reviews have used a reply. Those that are stored already belong to none, and stay."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "reply_uses",
        sa.Column("key", sa.String(64), sa.ForeignKey("replies.key", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("job", sa.String(32), sa.ForeignKey("jobs.id", ondelete="SET NULL")),
        sa.Column("review", sa.String(32), sa.ForeignKey("reviews.id", ondelete="SET NULL")),
        sa.UniqueConstraint("job", "key"),
        sa.UniqueConstraint("review", "key"),
    )
