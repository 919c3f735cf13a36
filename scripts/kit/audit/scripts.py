"""The writing systems that are audited, each with everyday words of business. The lists are model-written."""

from typing import NamedTuple


class Script(NamedTuple):
    name: str
    language: str
    font: str
    words: str
    # What stands between two words, and after a sentence.
    space: str = " "
    stop: str = ". "
    # Ways to write an amount, as format strings.
    amounts: tuple[str, ...] = ("{:,.0f}", "{:,.2f}")
    digits: str = "0123456789"
    from_right: bool = False


LATIN = Script(
    "latin",
    "en",
    "Liberation Serif",
    """
    agreement indemnity negligence termination warranty supplier customer invoice payment delivery schedule premium
    confidential office affiliate efficient sufficient conflict certificate benefit fulfilment offer traffic waffle
    settlement arbitration jurisdiction liability insurance guarantor landlord tenant deposit renewal notice period
    boiler inspection maintenance equipment warehouse shipment pallet freight surcharge demurrage harbour vessel
    employee salary pension holiday overtime training manager director meeting minutes budget forecast revenue
    expense dividend interest mortgage balance account statement receipt refund discount penalty damages remedy
    breach waiver consent approval licence trademark copyright patent software hardware network storage backup
    hazardous material chemical safety emergency evacuation building corridor window ceiling kitchen garden
    the of to in by for with shall must may any each other written within before after under between against
    quarterly annual reasonable exclusive permanent temporary international environmental responsibility
    representation acknowledgement notwithstanding reimbursement subcontractor documentation specification
    third-party non-compete long-term Kündigung Geldvermögen Gebühr Übergabe Straße Geschäftsführer Änderung
    résiliation société dépôt garçon hôtel créancier naïve señal información Dvořák Škoda Ångström
    """,
    amounts=("${:,.0f}", "${:,.2f}", "{:,.2f}", "{:.0f}", "£{:,.2f}"),
)
THAI = Script(
    "thai",
    "th",
    "Laksaman",
    """
    สัญญา ค่าปรับ ชำระ ล่าช้า ผู้เช่า ผู้ให้เช่า เงินประกัน ดอกเบี้ย ใบเสร็จ ภาษี บริษัท พนักงาน เงินเดือน วันหยุด ประชุม
    งบประมาณ รายได้ ค่าใช้จ่าย บัญชี ธนาคาร สินค้า ขนส่ง คลังสินค้า ตรวจสอบ ซ่อมแซม อุปกรณ์ อาคาร ที่ดิน น้ำประปา ไฟฟ้า
    กำหนด ระยะเวลา ยกเลิก ต่ออายุ แจ้ง หนังสือ ลายมือชื่อ พยาน ศาล กฎหมาย ข้อพิพาท ความเสียหาย รับผิดชอบ ประกันภัย
    ลูกค้า ผู้ขาย ราคา ส่วนลด จำนวน คุณภาพ มาตรฐาน ปลอดภัย ฉุกเฉิน โรงงาน สำนักงาน เอกสาร สำเนา อนุมัติ คำสั่ง
    ผู้จัดการ กรรมการ รายงาน ประจำปี ทรัพย์สิน หนี้สิน กู้ยืม ค้ำประกัน เครื่องจักร ซื้อ ป้องกัน ฝึกอบรม ปฏิบัติ ญี่ปุ่น
    """,
    space="",
    stop=" ",
)
PERSIAN = Script(
    "persian",
    "fa",
    "Noto Naskh Arabic",
    """
    قرارداد اجاره مستأجر مالک پرداخت جریمه تأخیر ضمانت بیمه مالیات شرکت کارمند حقوق مرخصی جلسه بودجه درآمد هزینه
    حساب بانک کالا انبار بازرسی تعمیر تجهیزات ساختمان زمین برق مدت فسخ تمدید اطلاع نامه امضا شاهد دادگاه قانون
    اختلاف خسارت مسئولیت مشتری فروشنده قیمت تخفیف تعداد کیفیت استاندارد ایمنی کارخانه اداری سند تصویب دستور مدیر
    گزارش سالانه دارایی بدهی وام خرید آموزش اصلاح اعلام تحویل سفارش صورتحساب رسید چک پیمانکار کارفرما تعهد
    محرمانه داوری ابلاغ نشانی از به در با برای این که را می‌شود هزینه‌ها بین‌المللی
    """,
    digits="۰۱۲۳۴۵۶۷۸۹",
    amounts=("{:,.0f}", "{:.0f}"),
    from_right=True,
)
CHINESE = Script(
    "chinese",
    "zh",
    "Noto Serif CJK SC",
    """
    合同 租赁 承租人 出租人 付款 违约金 逾期 担保 保险 税款 公司 员工 工资 假期 会议 预算 收入 费用 账户 银行 货物 仓库
    检查 维修 设备 建筑 土地 电力 期限 解除 续约 通知 签字 证人 法院 法律 争议 损失 责任 客户 卖方 价格 折扣 数量 质量
    标准 安全 工厂 办公室 文件 批准 经理 董事 报告 年度 资产 债务 贷款 采购 培训 交付 订单 发票 收据 承包商 保密 仲裁
    地址 利息 押金 运输 许可 商标 专利 软件 网络 材料 环境 应当 双方 书面 同意 赔偿 风险 项目 验收 人民 行业 方面
    """,
    space="",
    stop="。",
)
SCRIPTS = {script.name: script for script in (LATIN, THAI, PERSIAN, CHINESE)}
