import django.db.models.deletion
import django.utils.timezone
import tailorcat.server.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('lti_tool', '0008_ltideployment_pns_url_and_more'),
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
                ('registration', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lti_tool.ltiregistration')),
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
