import django.db.models.deletion
import django.utils.timezone
import tailorcat.server.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('tailorcat', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Platform',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('site', models.CharField(blank=True, max_length=200)),
                ('keys', tailorcat.server.fields.Document(default=list)),
                ('keys_at', models.DateTimeField(null=True)),
                ('owner', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Place',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=255)),
                ('examinee', models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tailorcat.examinee')),
                ('test', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tailorcat.test')),
                ('platform', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='places', to='tailorcat_lti.platform')),
            ],
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('deployment', models.CharField(max_length=255)),
                ('resource', models.CharField(max_length=255)),
                ('course', models.CharField(blank=True, max_length=200)),
                ('column', models.TextField(blank=True)),
                ('test', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tailorcat.test')),
                ('platform', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='tailorcat_lti.platform')),
            ],
        ),
        migrations.CreateModel(
            name='Launch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('nonce', models.CharField(max_length=64, unique=True)),
                ('message', tailorcat.server.fields.Document()),
                ('at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('platform', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='launches', to='tailorcat_lti.platform')),
            ],
        ),
        migrations.CreateModel(
            name='Registration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('uuid', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('public_key', models.TextField()),
                ('private_key', models.TextField()),
                ('is_active', models.BooleanField(default=False)),
                ('issuer', models.CharField(max_length=200)),
                ('client_id', models.CharField(max_length=255)),
                ('deployments', tailorcat.server.fields.Document(default=list)),
                ('audience', models.CharField(blank=True, max_length=255)),
                ('auth_url', models.CharField(max_length=200)),
                ('token_url', models.CharField(max_length=200)),
                ('keyset_url', models.CharField(max_length=200)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('issuer', 'client_id'), name='one_registration_a_client')],
            },
        ),
        migrations.AddField(
            model_name='platform',
            name='registration',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tailorcat_lti.registration'),
        ),
        migrations.CreateModel(
            name='Grade',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('percent', models.FloatField(null=True)),
                ('comment', models.TextField(blank=True)),
                ('basis', models.CharField(blank=True, max_length=300)),
                ('due', models.DateTimeField(db_index=True, null=True)),
                ('stamp', models.DateTimeField(null=True)),
                ('held_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('tries', models.PositiveIntegerField(default=0)),
                ('problem', models.CharField(blank=True, max_length=300)),
                ('link', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grades', to='tailorcat_lti.link')),
                ('place', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grades', to='tailorcat_lti.place')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('link', 'place'), name='one_grade_a_cell')],
            },
        ),
        migrations.AddConstraint(
            model_name='place',
            constraint=models.UniqueConstraint(fields=('platform', 'subject', 'test'), name='one_place_a_user'),
        ),
        migrations.AddConstraint(
            model_name='link',
            constraint=models.UniqueConstraint(fields=('platform', 'deployment', 'resource'), name='one_link_an_id'),
        ),
    ]
