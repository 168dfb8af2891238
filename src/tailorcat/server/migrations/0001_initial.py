import django.db.models.deletion
import django.utils.timezone
import tailorcat.server.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('name', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('holder', models.CharField(max_length=32)),
                ('until', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Test',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', tailorcat.server.fields.Words(max_length=200)),
                ('slug', models.CharField(max_length=20, unique=True)),
                ('options', tailorcat.server.fields.Document()),
                ('mode', models.CharField(choices=[('exam', 'Exam'), ('practice', 'Practice'), ('simulated', 'Simulated')], default='exam', max_length=12)),
                ('access', models.CharField(choices=[('open', 'Anyone with the link'), ('roster', 'A roster, with personal codes')], default='open', max_length=12)),
                ('shows', models.CharField(choices=[('nothing', 'Only that they have finished'), ('level', 'Their level'), ('percent', 'Their percent and level')], default='percent', max_length=12)),
                ('minutes', models.FloatField(blank=True, null=True)),
                ('opens_at', models.DateTimeField(blank=True, null=True)),
                ('closes_at', models.DateTimeField(blank=True, null=True)),
                ('zone', models.CharField(default='UTC', max_length=64)),
                ('ticket', models.UUIDField(null=True, unique=True)),
                ('levels', tailorcat.server.fields.Document(default=list)),
                ('reference', models.CharField(blank=True, max_length=32)),
                ('starts', models.PositiveIntegerField(default=0)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(blank=True, null=True)),
                ('released', models.BooleanField(default=False)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('edition', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Failure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'indexes': [models.Index(fields=['key', 'at'], name='failures_by_key')],
            },
        ),
        migrations.CreateModel(
            name='Learner',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', tailorcat.server.fields.Words(max_length=200)),
                ('key', tailorcat.server.fields.Words(max_length=255)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='learners', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='QuestionBank',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', tailorcat.server.fields.Words(max_length=200)),
                ('remarks', tailorcat.server.fields.Document(default=list)),
                ('source', models.CharField(blank=True, max_length=64)),
                ('draft', models.BooleanField(default=False)),
                ('reference', models.CharField(blank=True, max_length=32)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='banks', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Media',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', tailorcat.server.fields.Words(max_length=255)),
                ('data', models.BinaryField()),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='media', to='tailorcat.questionbank')),
            ],
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('data', tailorcat.server.fields.Document()),
                ('lineage', models.UUIDField(db_index=True, default=uuid.uuid4)),
                ('current', models.BooleanField(default=True)),
                ('retired', models.BooleanField(default=False)),
                ('pilot', models.BooleanField(default=False)),
                ('in_reference', models.BooleanField(default=False)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('bank', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='tailorcat.questionbank')),
            ],
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('test', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='snapshot', serialize=False, to='tailorcat.test')),
                ('revision', models.PositiveIntegerField()),
                ('version', models.CharField(max_length=20)),
                ('data', models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name='test',
            name='bank',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tests', to='tailorcat.questionbank'),
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('final', models.BooleanField()),
                ('revision', models.PositiveIntegerField()),
                ('last_answer', models.PositiveBigIntegerField()),
                ('version', models.CharField(max_length=20)),
                ('summary', tailorcat.server.fields.Document()),
                ('data', models.BinaryField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Examinee',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', tailorcat.server.fields.Words(max_length=200)),
                ('nonce', models.UUIDField(default=uuid.uuid4)),
                ('code_digest', models.CharField(max_length=64)),
                ('extra_time', models.PositiveIntegerField(default=0)),
                ('prior', models.FloatField(blank=True, null=True)),
                ('preview', models.BooleanField(default=False)),
                ('learner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='examinees', to='tailorcat.learner')),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examinees', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('place', models.PositiveIntegerField()),
                ('known', tailorcat.server.fields.Document(default=dict)),
                ('taught', tailorcat.server.fields.Document(null=True)),
                ('use', models.CharField(blank=True, max_length=8)),
                ('in_reference', models.BooleanField(default=False)),
                ('withdrawn', models.BooleanField(default=False)),
                ('shown', models.PositiveIntegerField(default=0)),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='tailorcat.revision')),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('preview', models.BooleanField(default=False)),
                ('prior', models.FloatField(null=True)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('deadline', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('stop', models.CharField(blank=True, max_length=20)),
                ('accepted', models.BooleanField(default=False)),
                ('voided', models.BooleanField(default=False)),
                ('seen', tailorcat.server.fields.Document(default=list)),
                ('first_level', tailorcat.server.fields.Words(blank=True, max_length=200)),
                ('set_level', tailorcat.server.fields.Words(blank=True, max_length=200)),
                ('examinee', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='attempt', to='tailorcat.examinee')),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attempts', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('place', models.PositiveIntegerField()),
                ('response', tailorcat.server.fields.Document()),
                ('option', models.SmallIntegerField(default=-1)),
                ('mark', models.SmallIntegerField()),
                ('counted', models.SmallIntegerField()),
                ('answered_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('attempt', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='tailorcat.attempt')),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Act',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=20)),
                ('detail', tailorcat.server.fields.Document(default=dict)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='acts', to='tailorcat.test')),
            ],
        ),
        migrations.CreateModel(
            name='Step',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('place', models.PositiveIntegerField()),
                ('order', tailorcat.server.fields.Document(default=list)),
                ('draft', tailorcat.server.fields.Document(null=True)),
                ('asked_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('attempt', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='tailorcat.attempt')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tailorcat.revision')),
            ],
        ),
        migrations.AddConstraint(
            model_name='learner',
            constraint=models.UniqueConstraint(fields=('owner', 'key'), name='one_learner_a_key'),
        ),
        migrations.AddConstraint(
            model_name='media',
            constraint=models.UniqueConstraint(fields=('bank', 'name'), name='one_file_a_name'),
        ),
        migrations.AddConstraint(
            model_name='examinee',
            constraint=models.UniqueConstraint(fields=('test', 'code_digest'), name='one_person_a_code'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(fields=('test', 'place'), name='one_entry_a_place'),
        ),
        migrations.AddIndex(
            model_name='attempt',
            index=models.Index(condition=models.Q(('stop', '')), fields=['deadline'], name='running_by_deadline'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(fields=('attempt', 'number'), name='one_answer_a_step'),
        ),
        migrations.AddConstraint(
            model_name='step',
            constraint=models.UniqueConstraint(fields=('attempt', 'number'), name='one_question_a_step'),
        ),
        migrations.AddConstraint(
            model_name='step',
            constraint=models.UniqueConstraint(fields=('attempt', 'place'), name='no_question_twice'),
        ),
    ]
