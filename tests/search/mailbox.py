"""A few mails, written by the standard library."""

from email.message import EmailMessage


def mail(sender, subject, date, body, attachment=None):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"], message["Date"] = sender, "bo@example.org", subject, date
    message.set_content(body)
    if attachment:
        message.add_attachment(attachment, filename="terms.txt")
    return message.as_bytes()


def mailbox():
    mails = [
        mail("Ann Lee <ann@example.org>", "Offer", "Wed, 04 Mar 2026 09:00:00 +0000", "See the fee.", "A zebra fee."),
        mail('"Lee, Ann" <ANN@example.org>', "Again", "Mon, 07 Jul 2025 09:00:00 +0000", "Any fee news?"),
        mail("cy@example.org", "Lunch", "Thu, 05 Mar 2026 09:00:00 +0000", "No fee today."),
    ]
    return b"".join(b"From someone Thu Jan  1 00:00:00 2026\n" + one + b"\n" for one in mails)
